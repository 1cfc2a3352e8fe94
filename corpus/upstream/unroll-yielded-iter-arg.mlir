// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// PASS: affine-loop-unroll
// EFFECT: other-value
// NEEDS: iter_args shared-init yielded-argument
// FUNCTION: case_33
// INPUT: ()
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A yielded `iter_arg` is not advanced between the copies.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 33
// FORMAT: 1

module {
  func.func @case_33() -> i8 {
    %c1_i8 = arith.constant 1 : i8
    %0, %1 = affine.for %arg0 = 0 to 2 iter_args(%arg1 = %c1_i8, %arg2 = %c1_i8) -> (i8, i8) {
      %c0_i8 = arith.constant 0 : i8
      affine.yield %arg2, %c0_i8 : i8, i8
    }
    return %0 : i8
  }
  func.func @main() {
    %0 = func.call @case_33() : () -> i8
    vector.print %0 : i8
    return
  }
}
