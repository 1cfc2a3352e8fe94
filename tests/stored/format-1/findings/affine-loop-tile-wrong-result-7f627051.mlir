// RUN: loopcheck opt %s --passes 'affine-loop-tile{tile-size=2 force}'
// VERDICT: wrong-result
// DETAIL: printed line 3 is 3.0 in the source and 1.0 in the target
// WHY: the target prints the same in another order
// PASS: affine-loop-tile
// EFFECT: reversed-dependence
// NEEDS: call-or-print {force}
// FUNCTION: case_40
// INPUT: ([3])
// FOUND-BY: loopcheck 0.1.0, seed 3, case 40
// FORMAT: 1

module {
  func.func @case_40(%arg0: memref<3xf64>) {
    affine.for %arg1 = 0 to 2 {
      affine.for %arg2 = 0 to 3 {
        %0 = affine.load %arg0[%arg2] : memref<3xf64>
        vector.print %0 : f64
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<3xf64> = dense<[1.0, 2.0, 3.0]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<3xf64>
    func.call @case_40(%0) : (memref<3xf64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      %1 = memref.load %0[%arg0] : memref<3xf64>
      %c-1_i64 = arith.constant -1 : i64
      %2 = arith.cmpf uno, %1, %1 : f64
      %3 = arith.bitcast %1 : f64 to i64
      %4 = arith.select %2, %c-1_i64, %3 : i64
      vector.print %4 : i64
    }
    return
  }
}
