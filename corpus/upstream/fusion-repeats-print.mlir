// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: printed line 3 is missing in the source and "0" in the target
// WHY: the source prints twice, and the target 3 times
// PASS: affine-loop-fusion
// EFFECT: added-iteration
// NEEDS: call-or-print
// FUNCTION: case_2107
// INPUT: ([2])
// NATIVE: confirms
// NATIVE-SOURCE: 0 0 0 0
// NATIVE-TARGET: 0 0 0 0 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A print in the producer is copied with its slice.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2107
// FORMAT: 1

module {
  func.func @case_2107(%arg0: memref<2xi32>) {
    affine.for %arg1 = 0 to 2 {
      %c0_i32 = arith.constant 0 : i32
      vector.print %c0_i32 : i32
      affine.store %c0_i32, %arg0[%arg1] : memref<2xi32>
    }
    affine.for %arg2 = 0 to 1 {
      %0 = affine.load %arg0[0] : memref<2xi32>
      affine.store %0, %arg0[0] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_2107(%0) : (memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xi32>
      vector.print %1 : i32
    }
    return
  }
}
