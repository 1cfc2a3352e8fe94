// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: element [1, 1] of argument 0 is 1.0 in the source and 0.0 in the target
// WHY: its last write is affine.store at %arg2 = 1 in the source, and affine.store at %arg2 = 2 in the target
// WHY: the source writes %arg0[1, 1] twice, and the target 5 times: the source has nothing like its affine.store at %arg2 = 0
// PASS: affine-loop-fusion
// EFFECT: added-iteration
// NEEDS: nothing
// FUNCTION: case_171
// INPUT: ([2x3])
// NATIVE: confirms
// NATIVE-SOURCE: 1065353216 0 1077936128 1065353216 1065353216 1065353216
// NATIVE-TARGET: 1065353216 0 1077936128 1065353216 0 1065353216
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The slice of the producer runs in each iteration of the consumer, and overwrites its stores.
// IN: 19, 22
// KNOWN: set, #196604
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 171
// FORMAT: 1

module {
  func.func @case_171(%arg0: memref<2x3xf32>) {
    affine.for %arg1 = 0 to 2 {
      %0 = arith.constant 0.0 : f32
      affine.store %0, %arg0[%arg1, 1] : memref<2x3xf32>
    }
    affine.for %arg2 = 0 to 3 {
      %1 = affine.load %arg0[0, 0] : memref<2x3xf32>
      affine.store %1, %arg0[1, %arg2] : memref<2x3xf32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2x3xf32>
    func.call @case_171(%0) : (memref<2x3xf32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      scf.for %arg1 = %c0 to %c3 step %c1 {
        %1 = memref.load %0[%arg0, %arg1] : memref<2x3xf32>
        %c-1_i32 = arith.constant -1 : i32
        %2 = arith.cmpf uno, %1, %1 : f32
        %3 = arith.bitcast %1 : f32 to i32
        %4 = arith.select %2, %c-1_i32, %3 : i32
        vector.print %4 : i32
      }
    }
    return
  }
}
