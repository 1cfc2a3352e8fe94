// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1, 0] is out of bounds for %0 (line 3), seen with shape [1, 1]; affine.load at %arg3 = 1
// PASS: affine-loop-fusion
// CAUSE: OutOfBounds
// NEEDS: nothing
// FUNCTION: case_38
// INPUT: ([2x2], [1])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 38
// FORMAT: 1

module {
  func.func @case_38(%arg0: memref<2x2xi32>, %arg1: memref<1xi32>) {
    affine.for %arg2 = 0 to 2 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[0, %arg2] : memref<2x2xi32>
    }
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %arg0[%arg3, 0] : memref<2x2xi32>
      affine.store %0, %arg1[0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2x2xi32>
    %1 = memref.get_global @input_1 : memref<1xi32>
    func.call @case_38(%0, %1) : (memref<2x2xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      scf.for %arg1 = %c0 to %2 step %c1 {
        %3 = memref.load %0[%arg0, %arg1] : memref<2x2xi32>
        vector.print %3 : i32
      }
    }
    %4 = arith.constant 0 : index
    %5 = arith.constant 1 : index
    %6 = arith.constant 1 : index
    scf.for %arg2 = %4 to %6 step %5 {
      %7 = memref.load %1[%arg2] : memref<1xi32>
      vector.print %7 : i32
    }
    return
  }
}
