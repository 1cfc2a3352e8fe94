// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: result 0 is 0.0 in the source and 1.0 in the target
// WHY: the source gets result 0 from math.clampf at line 4 of @case_17031; the target gets it from arith.constant at line 2 of @case_17031
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.clampf
// EFFECT: other-value
// NEEDS: math.clampf
// FUNCTION: case_17031
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: 0 clamped to [0, 1] gives 1.
// ABOUT: The expansion takes the minimum with the lower bound and the maximum with the upper.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17031
// FORMAT: 1

module {
  func.func @case_17031() -> f32 {
    %cst = arith.constant 0.0 : f32
    %cst_2 = arith.constant 1.0 : f32
    %clampf = math.clampf %cst to [%cst, %cst_2] : f32
    return %clampf : f32
  }
  func.func @main() {
    %call = func.call @case_17031() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_17031() -> f32 {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %cst_2 = arith.constant 1.0 : f32
// BEFORE:   %clampf = math.clampf %cst to [%cst, %cst_2] : f32
// BEFORE:   return %clampf : f32
// BEFORE: }

// AFTER: func.func @case_17031() -> f32 {
// AFTER:   %cst = arith.constant 1.0 : f32
// AFTER:   return %cst : f32
// AFTER: }
