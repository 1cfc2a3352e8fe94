// RUN: mlir-opt-22 %s --convert-math-to-llvm
// VERDICT: wrong-result
// DETAIL: result 0 is 6.938894e-18 in the source and 0.0 in the target
// WHY: the source gets result 0 from math.expm1 at line 3 of @case_24986; the target gets it from llvm.fsub at line 5 of @case_24986
// PASS: convert-math-to-llvm
// PATTERN: (anonymous namespace)::ExpM1OpLowering on math.expm1
// EFFECT: other-value
// NEEDS: math.expm1
// FUNCTION: case_24986
// NATIVE: confirms
// NATIVE-SOURCE: 587202560
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `expm1(x)` becomes `exp(x) - 1`, which loses a small `x`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 24986
// FORMAT: 1

module {
  func.func @case_24986() -> f32 {
    %cst = arith.constant 6.938894e-18 : f32
    %expm1 = math.expm1 %cst : f32
    return %expm1 : f32
  }
  func.func @main() {
    %call = func.call @case_24986() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_24986() -> f32 {
// BEFORE:   %cst = arith.constant 6.938894e-18 : f32
// BEFORE:   %expm1 = math.expm1 %cst : f32
// BEFORE:   return %expm1 : f32
// BEFORE: }

// AFTER: func.func @case_24986() -> f32 {
// AFTER:   %cst = arith.constant 6.938894e-18 : f32
// AFTER:   %constant = llvm.mlir.constant(1.0 : f32) : f32
// AFTER:   %exp = llvm.intr.exp(%cst) : (f32) -> f32
// AFTER:   %fsub = llvm.fsub %exp, %constant : f32
// AFTER:   return %fsub : f32
// AFTER: }
