// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 1 in the source and 0 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: loop-results scf.forall tensor.cast tensor.parallel_insert_slice
// FUNCTION: case_54
// INPUT: ([1 of 1])
// PATTERN: (anonymous namespace)::FoldTensorCastOfOutputIntoForallOp on scf.forall
// ARGUMENT: The source inserts only into the second output, and the first changes.
// ABOUT: Inserts are matched to the outputs of an `scf.forall` by position.
// IN: 19, 22
// KNOWN: set, #172981
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 54
// FORMAT: 1

module {
  func.func @case_54(%arg0: tensor<1xi64>) -> tensor<?xi64> {
    %0 = tensor.cast %arg0 : tensor<1xi64> to tensor<?xi64>
    %c0 = arith.constant 0 : index
    %1, %2 = scf.forall () in () shared_outs(%arg1 = %0, %arg2 = %0) -> (tensor<?xi64>, tensor<?xi64>) {
      %3 = arith.constant dense<0> : tensor<1xi64>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %3 into %arg2[%c0] [1] [0] : tensor<1xi64> into tensor<?xi64>
      }
    }
    return %1 : tensor<?xi64>
  }
  func.func @main() {
    %0 = arith.constant dense<1> : tensor<1xi64>
    %1 = func.call @case_54(%0) : (tensor<1xi64>) -> tensor<?xi64>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 0 : index
    %3 = tensor.dim %1, %2 : tensor<?xi64>
    scf.for %arg0 = %c0 to %3 step %c1 {
      %4 = tensor.extract %1[%arg0] : tensor<?xi64>
      vector.print %4 : i64
    }
    return
  }
}
