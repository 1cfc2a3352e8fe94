// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 0.0 in the source and 1.0 in the target
// WHY: its last write is affine.store at %arg2 = 0 in the source, and affine.store at %arg1 = 0 in the target
// WHY: in the source, affine.store at %arg1 = 1 writes %arg0[1] and then affine.store overwrites it; the target runs them the other way round
// PASS: affine-loop-fusion
// EFFECT: reversed-dependence
// NEEDS: alias
// FUNCTION: case_105
// INPUT: ([2])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 105
// FORMAT: 1

module {
  func.func @case_105(%arg0: memref<2xf64>) {
    %0 = arith.constant 1.0 : f64
    affine.for %arg1 = 0 to 2 {
      affine.store %0, %arg0[%arg1] : memref<2xf64>
    }
    %1 = memref.subview %arg0[1] [1] [1] : memref<2xf64> to memref<1xf64, strided<[1], offset: 1>>
    %2 = arith.constant 0.0 : f64
    affine.store %2, %1[0] : memref<1xf64, strided<[1], offset: 1>>
    affine.for %arg2 = 0 to 1 {
      %3 = affine.load %arg0[1] : memref<2xf64>
      affine.store %3, %arg0[0] : memref<2xf64>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xf64> = dense<[1.0, 2.0]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xf64>
    func.call @case_105(%0) : (memref<2xf64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xf64>
      %c-1_i64 = arith.constant -1 : i64
      %2 = arith.cmpf uno, %1, %1 : f64
      %3 = arith.bitcast %1 : f64 to i64
      %4 = arith.select %2, %c-1_i64, %3 : i64
      vector.print %4 : i64
    }
    return
  }
}
