// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1, 0] is out of bounds for %A, seen with shape [1, 1]; vector.transfer_read at line 5 of @case_20925
// PASS: transform.apply_patterns.vector.materialize_masks
// PATTERN: (anonymous namespace)::MaterializeTransferMask<mlir::vector::TransferReadOp> on vector.transfer_read
// CAUSE: OutOfBounds
// NEEDS: vector.transfer_read
// FUNCTION: case_20925
// INPUT: %A: memref<1x1xi32> = [[1]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: ( 0 ) 1
// NATIVE-TARGET: ( 0 ) 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The source pads its one lane. The target reads it out of bounds.
// ABOUT: The mask is made for the last dimension, whatever the permutation map says.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 20925
// FORMAT: 1

module {
  func.func @case_20925(%A: memref<1x1xi32>) -> vector<1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %read = vector.transfer_read %A[%c1, %c0], %c0_i32 {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<1x1xi32>, vector<1xi32>
    return %read : vector<1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20925"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.vector.materialize_masks"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.vector.materialize_masks
        } : !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<1x1xi32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xi32>
    %call = func.call @case_20925(%input_0) : (memref<1x1xi32>) -> vector<1xi32>
    vector.print %call : vector<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x1xi32>
        vector.print %load : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_20925(%A: memref<1x1xi32>) -> vector<1xi32> {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %read = vector.transfer_read %A[%c1, %c0], %c0_i32 {permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<1x1xi32>, vector<1xi32>
// BEFORE:   return %read : vector<1xi32>
// BEFORE: }

// AFTER: func.func @case_20925(%A: memref<1x1xi32>) -> vector<1xi32> {
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %create_mask = vector.create_mask %c1 : vector<1xi1>
// AFTER:   %read = vector.transfer_read %A[%c1, %c0], %c0_i32, %create_mask {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>} : memref<1x1xi32>, vector<1xi32>
// AFTER:   return %read : vector<1xi32>
// AFTER: }
