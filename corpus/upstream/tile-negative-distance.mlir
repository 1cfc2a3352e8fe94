// RUN: mlir-opt-22 %s --affine-loop-tile=tile-size=2
// VERDICT: wrong-result
// DETAIL: element [1] of argument 0 is 4 in the source and 3 in the target
// WHY: its last write is affine.store at %arg1 = 1, %arg2 = 1 in the source, and affine.store at %arg1 = 0, %arg2 = 0, %arg3 = 1, %arg4 = 1 in the target
// WHY: in the source, affine.store at %arg1 = 0, %arg2 = 2 writes %arg0[2] and then affine.load at %arg1 = 1, %arg2 = 1 reads it; the target runs them the other way round
// PASS: affine-loop-tile
// EFFECT: reversed-dependence
// NEEDS: nothing
// FUNCTION: case_2
// INPUT: ([4])
// NATIVE: confirms
// NATIVE-SOURCE: 3 4 4 4
// NATIVE-TARGET: 3 3 4 4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An exact negative distance passes the legality check.
// IN: 19, 22
// KNOWN: set, #196972
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2
// FORMAT: 1

module {
  func.func @case_2(%arg0: memref<4xi32>) {
    affine.for %arg1 = 0 to 2 {
      affine.for %arg2 = 0 to 3 {
        %0 = affine.load %arg0[%arg2 + 1] : memref<4xi32>
        affine.store %0, %arg0[%arg2] : memref<4xi32>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<4xi32> = dense<[1, 2, 3, 4]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<4xi32>
    func.call @case_2(%0) : (memref<4xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c4 step %c1 {
      %1 = memref.load %0[%arg0] : memref<4xi32>
      vector.print %1 : i32
    }
    return
  }
}
