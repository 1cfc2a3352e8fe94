// RUN: mlir-opt-22 %s --loop-invariant-subset-hoisting
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 1 with size 1 and stride 1 leaves dimension 0, of size 1; tensor.extract_slice
// PASS: loop-invariant-subset-hoisting
// CAUSE: SliceOutOfBounds
// NEEDS: empty-loop iter_args tensor.extract_slice tensor.insert_slice
// FUNCTION: case_10086
// INPUT: ([1x1 of 1])
// ARGUMENT: The slice is out of bounds, and only the target takes it.
// ABOUT: A slice is hoisted out of a loop that may not run.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 10086
// FORMAT: 1

module {
  func.func @case_10086(%arg0: tensor<1x1xi16>) -> tensor<1x1xi16> {
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg1 = %c1 to %c1 step %c1 iter_args(%arg2 = %arg0) -> (tensor<1x1xi16>) {
      %1 = tensor.extract_slice %arg2[%c1, %c1] [%c1, %c1] [1, 1] : tensor<1x1xi16> to tensor<?x?xi16>
      %2 = tensor.insert_slice %1 into %arg2[%c1, %c1] [%c1, %c1] [1, 1] : tensor<?x?xi16> into tensor<1x1xi16>
      scf.yield %2 : tensor<1x1xi16>
    }
    return %0 : tensor<1x1xi16>
  }
  func.func @main() {
    %0 = arith.constant dense<1> : tensor<1x1xi16>
    %1 = func.call @case_10086(%0) : (tensor<1x1xi16>) -> tensor<1x1xi16>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    %3 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %2 step %c1 {
      scf.for %arg1 = %c0 to %3 step %c1 {
        %4 = tensor.extract %1[%arg0, %arg1] : tensor<1x1xi16>
        vector.print %4 : i16
      }
    }
    return
  }
}
