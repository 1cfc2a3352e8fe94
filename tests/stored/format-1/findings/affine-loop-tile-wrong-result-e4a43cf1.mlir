// RUN: loopcheck opt %s --passes 'affine-loop-tile{tile-size=2 force}'
// VERDICT: wrong-result
// DETAIL: element [1] of argument 0 is 4 in the source and 3 in the target
// WHY: its last write is affine.store at %arg1 = 1, %arg2 = 1 in the source, and affine.store at %arg1 = 0, %arg2 = 0, %arg3 = 1, %arg4 = 1 in the target
// WHY: in the source, affine.store at %arg1 = 0, %arg2 = 2 writes %arg0[2] and then affine.load at %arg1 = 1, %arg2 = 1 reads it; the target runs them the other way round
// PASS: affine-loop-tile
// EFFECT: reversed-dependence
// NEEDS: {force}
// FUNCTION: case_29
// INPUT: ([4])
// FOUND-BY: loopcheck 0.1.0, seed 3, case 29
// FORMAT: 1

module {
  func.func @case_29(%arg0: memref<4xi32>) {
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
    func.call @case_29(%0) : (memref<4xi32>) -> ()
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
