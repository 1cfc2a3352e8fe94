// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: invalid-ir
// DETAIL: 'tensor.empty' op incorrect number of dynamic sizes, has 0, expected 1
// PASS: transform.structured.split_reduction
// CAUSE: 'tensor.empty' op incorrect number of dynamic sizes, has _ expected _
// NEEDS: linalg.generic
// FUNCTION: case_19781
// INPUT: ([1x5x2], [1x5])
// ABOUT: `tensor.empty` gets no value for a dynamic size.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 19781
// FORMAT: 1

module {
  func.func @case_19781(%arg0: tensor<1x?x2xi8>, %arg1: tensor<1x?xi8>) -> tensor<1x?xi8> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg0 : tensor<1x?x2xi8>, tensor<1x?x2xi8>) outs(%arg1 : tensor<1x?xi8>) {
    ^bb0(%arg2: i8, %arg3: i8, %arg4: i8):
      %1 = arith.addi %arg4, %arg2 : i8
      linalg.yield %1 : i8
    } -> tensor<1x?xi8>
    return %0 : tensor<1x?xi8>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_19781"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.split_reduction %target {split_factor = 2, insert_split_dimension = 0, inner_parallel} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<[[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10]]]> : tensor<1x5x2xi8>
    %1 = tensor.cast %0 : tensor<1x5x2xi8> to tensor<1x?x2xi8>
    %2 = arith.constant dense<[[101, 102, 103, 104, 105]]> : tensor<1x5xi8>
    %3 = tensor.cast %2 : tensor<1x5xi8> to tensor<1x?xi8>
    %4 = func.call @case_19781(%1, %3) : (tensor<1x?x2xi8>, tensor<1x?xi8>) -> tensor<1x?xi8>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %5 = arith.constant 1 : index
    %6 = arith.constant 1 : index
    %7 = tensor.dim %4, %6 : tensor<1x?xi8>
    scf.for %arg0 = %c0 to %5 step %c1 {
      scf.for %arg1 = %c0 to %7 step %c1 {
        %8 = tensor.extract %4[%arg0, %arg1] : tensor<1x?xi8>
        vector.print %8 : i8
      }
    }
    return
  }
}
