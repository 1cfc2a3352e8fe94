// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1] is out of bounds for argument 0, seen with shape [1]; vector.transfer_read
// PASS: transform.structured.hoist_redundant_vector_transfers
// CAUSE: OutOfBounds
// NEEDS: empty-loop vector.transfer_read
// FUNCTION: case_20569
// INPUT: ([1 of 1])
// ARGUMENT: The read is out of bounds, and only the target makes it.
// ABOUT: A transfer is hoisted out of a loop that may not run.
// IN: 19, 22
// KNOWN: set, #112752
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 20569
// FORMAT: 1

module {
  func.func @case_20569(%arg0: memref<1xi32>) {
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    scf.for %arg1 = %c1 to %c1 step %c1 {
      %0 = vector.transfer_read %arg0[%c1], %c0_i32 {in_bounds = [true]} : memref<1xi32>, vector<1xi32>
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20569"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %own = transform.structured.match ops{["func.func"]} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.hoist_redundant_vector_transfers %own : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    func.call @case_20569(%0) : (memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %2 : i32
    }
    return
  }
}
