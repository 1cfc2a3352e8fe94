// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: crash
// DETAIL: the tool died with signal 11 in mlir::IntegerAttr::getValue
// PASS: transform.structured.hoist_pad
// CAUSE: signal 11 in mlir::IntegerAttr::getValue
// NEEDS: empty-loop iter_args step tensor.extract_slice tensor.pad triangular-bound
// FUNCTION: case_20283
// INPUT: ([1x1 of 1])
// ABOUT: The pass crashes on a loop whose bound depends on an outer one.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 20283
// FORMAT: 1

module {
  func.func @case_20283(%arg0: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg1 = %c0 to %c0 step %c1 iter_args(%arg2 = %arg0) -> (tensor<1x1xi32>) {
      %1 = scf.for %arg3 = %arg1 to %c0 step %c0 iter_args(%arg4 = %arg2) -> (tensor<1x1xi32>) {
        %2 = tensor.extract_slice %arg0[%c0, %c0] [%c0, %arg3] [0, 0] : tensor<1x1xi32> to tensor<?x?xi32>
        %3 = tensor.pad %2 low[0, 0] high[%c0, %c0] {
        ^bb0(%arg5: index, %arg6: index):
          tensor.yield %c0_i32 : i32
        } : tensor<?x?xi32> to tensor<1x1xi32>
        scf.yield %3 : tensor<1x1xi32>
      }
      scf.yield %1 : tensor<1x1xi32>
    }
    return %0 : tensor<1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20283"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match ops{["tensor.pad"]} in %function : (!transform.any_op) -> !transform.any_op
        %new:1 = transform.structured.hoist_pad %target by 3 loops : (!transform.any_op) -> (!transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<1> : tensor<1x1xi32>
    %1 = func.call @case_20283(%0) : (tensor<1x1xi32>) -> tensor<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    %3 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %2 step %c1 {
      scf.for %arg1 = %c0 to %3 step %c1 {
        %4 = tensor.extract %1[%arg0, %arg1] : tensor<1x1xi32>
        vector.print %4 : i32
      }
    }
    return
  }
}
