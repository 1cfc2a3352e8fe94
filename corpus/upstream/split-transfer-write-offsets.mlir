// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[0, 0] is 1 in the source and 104 in the target
// WHY: the source never writes %A[0, 0], and the target writes it once: the target adds memref.copy at line 16 of @case_22163
// PASS: transform.apply_patterns.vector.split_transfer_full_partial
// PATTERN: (anonymous namespace)::VectorTransferFullPartialRewriter on vector.transfer_write
// EFFECT: added-iteration
// NEEDS: vector.transfer_write
// FUNCTION: case_22163
// INPUT: %A: memref<2x2xi32> = [[1, 2], [3, 4]], %v: vector<2x2xi32> = [[101, 102], [103, 104]]
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 3 101
// NATIVE-TARGET: 104 2 3 4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The copy out of the temporary buffer has its two offsets swapped.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 22163
// FORMAT: 1

module {
  func.func @case_22163(%A: memref<2x2xi32>, %v: vector<2x2xi32>) {
    %c1 = arith.constant 1 : index
    vector.transfer_write %v, %A[%c1, %c1] : vector<2x2xi32>, memref<2x2xi32>
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_22163"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.vector.split_transfer_full_partial"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.vector.split_transfer_full_partial
        } : !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2x2xi32>
    %cst = arith.constant dense<[[101, 102], [103, 104]]> : vector<2x2xi32>
    func.call @case_22163(%input_0, %cst) : (memref<2x2xi32>, vector<2x2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c2_2 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<2x2xi32>
        vector.print %load : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_22163(%A: memref<2x2xi32>, %v: vector<2x2xi32>) {
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   vector.transfer_write %v, %A[%c1, %c1] : vector<2x2xi32>, memref<2x2xi32>
// BEFORE:   return
// BEFORE: }

// AFTER: func.func @case_22163(%A: memref<2x2xi32>, %v: vector<2x2xi32>) {
// AFTER:   %true = arith.constant true
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %false = arith.constant false
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %alloca = memref.alloca() {alignment = 32 : i64} : memref<2x2xi32>
// AFTER:   %if, %if_2, %if_3 = scf.if %false -> (memref<2x2xi32>, index, index) {
// AFTER:     scf.yield %A, %c1, %c1 : memref<2x2xi32>, index, index
// AFTER:   } else {
// AFTER:     scf.yield %alloca, %c0, %c0 : memref<2x2xi32>, index, index
// AFTER:   }
// AFTER:   vector.transfer_write %v, %if[%if_3, %if_3] {in_bounds = [true, true]} : vector<2x2xi32>, memref<2x2xi32>
// AFTER:   scf.if %true {
// AFTER:     %subview = memref.subview %alloca[%c1, %c1] [%c1, %c1] [1, 1] : memref<2x2xi32> to memref<?x?xi32, strided<[2, 1], offset: ?>>
// AFTER:     %subview_2 = memref.subview %A[0, 0] [%c1, %c1] [1, 1] : memref<2x2xi32> to memref<?x?xi32, strided<[2, 1]>>
// AFTER:     memref.copy %subview, %subview_2 : memref<?x?xi32, strided<[2, 1], offset: ?>> to memref<?x?xi32, strided<[2, 1]>>
// AFTER:   }
// AFTER:   return
// AFTER: }
