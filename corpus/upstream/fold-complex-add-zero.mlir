// RUN: mlir-opt-22 %s --convert-complex-to-standard
// VERDICT: wrong-result
// DETAIL: result 0 is 0.0 in the source and -0.0 in the target
// PASS: convert-complex-to-standard
// FOLDER: complex.add
// EFFECT: other-value
// NEEDS: complex.add complex.constant complex.re
// FUNCTION: case_71032
// NATIVE: confirms-unfolded
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -2147483648
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Adding +0.0 is dropped, which keeps a -0.0 that should become +0.0.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 71032
// FORMAT: 1

module {
  func.func @case_71032() -> f32 {
    %constant = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
    %constant_2 = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
    %add = complex.add %constant, %constant_2 : complex<f32>
    %re = complex.re %add : complex<f32>
    return %re : f32
  }
  func.func @main() {
    %call = func.call @case_71032() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_71032() -> f32 {
// BEFORE:   %constant = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
// BEFORE:   %constant_2 = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
// BEFORE:   %add = complex.add %constant, %constant_2 : complex<f32>
// BEFORE:   %re = complex.re %add : complex<f32>
// BEFORE:   return %re : f32
// BEFORE: }

// AFTER: func.func @case_71032() -> f32 {
// AFTER:   %constant = complex.constant [-0.0 : f32, -0.0 : f32] : complex<f32>
// AFTER:   %re = complex.re %constant : complex<f32>
// AFTER:   return %re : f32
// AFTER: }
