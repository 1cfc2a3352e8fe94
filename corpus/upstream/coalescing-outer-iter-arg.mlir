// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// PASS: affine-loop-coalescing
// EFFECT: other-value
// NEEDS: iter_args shared-init yielded-argument
// FUNCTION: case_1048
// INPUT: ()
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A use of the outer loop's `iter_arg` is replaced by the inner loop's.
// IN: 19, 22
// KNOWN: set, #216289
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1048
// FORMAT: 1

module {
  func.func @case_1048() -> i32 {
    %c2 = arith.constant 2 : index
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %0, %1, %2 = scf.for %arg0 = %c0 to %c2 step %c1 iter_args(%arg1 = %c0_i32, %arg2 = %c0_i32, %arg3 = %c0_i32) -> (i32, i32, i32) {
      %3, %4, %5 = scf.for %arg4 = %c0 to %c2 step %c1 iter_args(%arg5 = %arg1, %arg6 = %arg2, %arg7 = %arg3) -> (i32, i32, i32) {
        %6 = arith.index_cast %arg4 : index to i32
        scf.yield %arg6, %6, %arg1 : i32, i32, i32
      }
      scf.yield %3, %4, %5 : i32, i32, i32
    }
    return %2 : i32
  }
  func.func @main() {
    %0 = func.call @case_1048() : () -> i32
    vector.print %0 : i32
    return
  }
}
