// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: result 0 is -0.2831853 in the source and 6.0 in the target
// PASS: canonicalize
// FOLDER: complex.log
// EFFECT: other-value
// NEEDS: complex.create complex.exp complex.im complex.log
// FUNCTION: case_75803
// NATIVE: confirms-unfolded
// NATIVE-SOURCE: -1097794134
// NATIVE-TARGET: 1086324736
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `log(exp(z))` becomes `z`, although the imaginary part wraps at pi.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 75803
// FORMAT: 1

module {
  func.func @case_75803() -> f32 {
    %cst = arith.constant 6.0 : f32
    %create = complex.create %cst, %cst : complex<f32>
    %exp = complex.exp %create : complex<f32>
    %log = complex.log %exp : complex<f32>
    %im = complex.im %log : complex<f32>
    return %im : f32
  }
  func.func @main() {
    %call = func.call @case_75803() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_75803() -> f32 {
// BEFORE:   %cst = arith.constant 6.0 : f32
// BEFORE:   %create = complex.create %cst, %cst : complex<f32>
// BEFORE:   %exp = complex.exp %create : complex<f32>
// BEFORE:   %log = complex.log %exp : complex<f32>
// BEFORE:   %im = complex.im %log : complex<f32>
// BEFORE:   return %im : f32
// BEFORE: }

// AFTER: func.func @case_75803() -> f32 {
// AFTER:   %cst = arith.constant 6.0 : f32
// AFTER:   %create = complex.create %cst, %cst : complex<f32>
// AFTER:   %im = complex.im %create : complex<f32>
// AFTER:   return %im : f32
// AFTER: }
