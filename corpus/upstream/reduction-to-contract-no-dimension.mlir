// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: invalid-ir
// DETAIL: 'vector.contract' op expected at least one contracting dimension pair
// PASS: transform.apply_patterns.vector.reduction_to_contract
// CAUSE: 'vector.contract' op expected at least one contracting dimension pair
// NEEDS: vector.multi_reduction
// FUNCTION: case_21030
// INPUT: ([1x1 of 1])
// PATTERN: (anonymous namespace)::MultiReduceToContract on vector.multi_reduction
// ABOUT: The contraction has no contracting dimension.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 21030
// FORMAT: 1

module {
  func.func @case_21030(%arg0: vector<1x1xi32>) -> vector<1x1xi32> {
    %0 = arith.muli %arg0, %arg0 : vector<1x1xi32>
    %1 = vector.multi_reduction <add>, %0, %arg0 [] : vector<1x1xi32> to vector<1x1xi32>
    return %1 : vector<1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_21030"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.vector.reduction_to_contract
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<1> : vector<1x1xi32>
    %1 = func.call @case_21030(%0) : (vector<1x1xi32>) -> vector<1x1xi32>
    vector.print %1 : vector<1x1xi32>
    return
  }
}
