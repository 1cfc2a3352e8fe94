// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: result 0 is 2.842171e-14 in the source and 0.0 in the target
// WHY: the source gets result 0 from math.tanh at line 3 of @case_70048; the target gets it from arith.divf at line 7 of @case_70048
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.tanh
// EFFECT: other-value
// NEEDS: math.tanh
// FUNCTION: case_70048
// NATIVE: confirms
// NATIVE-SOURCE: 10496
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The expansion subtracts an exponential from 1, which loses a small operand.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 70048
// FORMAT: 1

module {
  func.func @case_70048() -> bf16 {
    %cst = arith.constant 2.842171e-14 : bf16
    %tanh = math.tanh %cst : bf16
    return %tanh : bf16
  }
  func.func @main() {
    %call = func.call @case_70048() : () -> bf16
    %c-1_i16 = arith.constant -1 : i16
    %cmpf = arith.cmpf uno, %call, %call : bf16
    %bitcast = arith.bitcast %call : bf16 to i16
    %select = arith.select %cmpf, %c-1_i16, %bitcast : i16
    vector.print %select : i16
    return
  }
}

// BEFORE: func.func @case_70048() -> bf16 {
// BEFORE:   %cst = arith.constant 2.842171e-14 : bf16
// BEFORE:   %tanh = math.tanh %cst : bf16
// BEFORE:   return %tanh : bf16
// BEFORE: }

// AFTER: func.func @case_70048() -> bf16 {
// AFTER:   %cst = arith.constant 1.0 : bf16
// AFTER:   %cst_2 = arith.constant -5.684342e-14 : bf16
// AFTER:   %exp = math.exp %cst_2 : bf16
// AFTER:   %subf = arith.subf %cst, %exp : bf16
// AFTER:   %addf = arith.addf %exp, %cst : bf16
// AFTER:   %divf = arith.divf %subf, %addf : bf16
// AFTER:   return %divf : bf16
// AFTER: }
