// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: division by zero; arith.divsi
// PASS: transform.structured.pad_tiling_interface
// CAUSE: DivisionByZero
// NEEDS: arith.divsi linalg.generic
// FUNCTION: case_20110
// INPUT: ([1x1 of 1], [5x1], [5])
// ARGUMENT: Only the target divides by zero.
// ABOUT: A divisor is padded with zero.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 20110
// FORMAT: 1

module {
  func.func @case_20110(%arg0: tensor<1x1xi32>, %arg1: tensor<?x1xi32>, %arg2: tensor<?xi32>) -> tensor<?xi32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg1, %arg0, %arg1 : tensor<?x1xi32>, tensor<1x1xi32>, tensor<?x1xi32>) outs(%arg2 : tensor<?xi32>) {
    ^bb0(%arg3: i32, %arg4: i32, %arg5: i32, %arg6: i32):
      %1 = arith.divsi %arg3, %arg5 : i32
      linalg.yield %1 : i32
    } -> tensor<?xi32>
    return %0 : tensor<?xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20110"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        %new:2 = transform.structured.pad_tiling_interface %target to padding_sizes [2, 3] pad_to_multiple_of : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<1> : tensor<1x1xi32>
    %1 = arith.constant dense<[[101], [102], [103], [104], [105]]> : tensor<5x1xi32>
    %2 = tensor.cast %1 : tensor<5x1xi32> to tensor<?x1xi32>
    %3 = arith.constant dense<[201, 202, 203, 204, 205]> : tensor<5xi32>
    %4 = tensor.cast %3 : tensor<5xi32> to tensor<?xi32>
    %5 = func.call @case_20110(%0, %2, %4) : (tensor<1x1xi32>, tensor<?x1xi32>, tensor<?xi32>) -> tensor<?xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %6 = arith.constant 0 : index
    %7 = tensor.dim %5, %6 : tensor<?xi32>
    scf.for %arg0 = %c0 to %7 step %c1 {
      %8 = tensor.extract %5[%arg0] : tensor<?xi32>
      vector.print %8 : i32
    }
    return
  }
}
