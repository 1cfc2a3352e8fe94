// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[0, 2] is -2 in the source and -4 in the target
// WHY: the source last writes %A[0, 2] with vector.transfer_write at line 11 of @case_58741 (%i = 1); the target last writes it with vector.transfer_write at line 13 of @case_58741
// WHY: the source writes %A[0, 2] twice, and the target writes it once: the target leaves out the source's vector.transfer_write at line 11 of @case_58741 (%i = 0)
// PASS: transform.structured.hoist_redundant_vector_transfers
// EFFECT: lost-iteration
// NEEDS: vector.transfer_read vector.transfer_write
// FUNCTION: case_58741
// INPUT: %A: memref<1x3xi32> = [[1, 2, 3]]
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 -2
// NATIVE-TARGET: 1 2 -4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A masked read is hoisted with a write that has no mask, so its padding is not read again.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 58741
// FORMAT: 1

module {
  func.func @case_58741(%A: memref<1x3xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c2 = arith.constant 2 : index
    %cst = arith.constant dense<-2> : vector<1xi32>
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %cst_2 = arith.constant dense<false> : vector<1xi1>
      %read = vector.transfer_read %A[%c0, %c2], %c0_i32, %cst_2 {in_bounds = [true]} : memref<1x3xi32>, vector<1xi32>
      %addi = arith.addi %read, %cst : vector<1xi32>
      vector.transfer_write %addi, %A[%c0, %c2] {in_bounds = [true]} : vector<1xi32>, memref<1x3xi32>
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_58741"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.hoist_redundant_vector_transfers"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match ops{["func.func"]} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.hoist_redundant_vector_transfers %target {verify_non_zero_trip} : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<1x3xi32> = dense<[[1, 2, 3]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x3xi32>
    func.call @case_58741(%input_0) : (memref<1x3xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x3xi32>
        vector.print %load : i32
      }
    }
    return
  }
}
