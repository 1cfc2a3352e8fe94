// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the divisor is poison; arith.divsi
// PASS: transform.structured.vectorize
// CAUSE: Poison
// NEEDS: arith.divsi linalg.generic
// FUNCTION: case_18873
// INPUT: ([3x1])
// ARGUMENT: Only the target divides by poison.
// ABOUT: A division is not masked, and the inactive lanes hold poison.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 18873
// FORMAT: 1

module {
  func.func @case_18873(%arg0: tensor<?x1xi32>) -> tensor<?x1xi32> {
    %0, %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg0 : tensor<?x1xi32>, tensor<?x1xi32>) outs(%arg0, %arg0 : tensor<?x1xi32>, tensor<?x1xi32>) {
    ^bb0(%arg1: i32, %arg2: i32, %arg3: i32, %arg4: i32):
      %2 = arith.divsi %arg1, %arg2 : i32
      linalg.yield %2, %arg4 : i32, i32
    } -> (tensor<?x1xi32>, tensor<?x1xi32>)
    return %0 : tensor<?x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_18873"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        transform.structured.vectorize %target vector_sizes [5, 7] : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<[[1], [2], [3]]> : tensor<3x1xi32>
    %1 = tensor.cast %0 : tensor<3x1xi32> to tensor<?x1xi32>
    %2 = func.call @case_18873(%1) : (tensor<?x1xi32>) -> tensor<?x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %3 = arith.constant 0 : index
    %4 = tensor.dim %2, %3 : tensor<?x1xi32>
    %5 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %4 step %c1 {
      scf.for %arg1 = %c0 to %5 step %c1 {
        %6 = tensor.extract %2[%arg0, %arg1] : tensor<?x1xi32>
        vector.print %6 : i32
      }
    }
    return
  }
}
