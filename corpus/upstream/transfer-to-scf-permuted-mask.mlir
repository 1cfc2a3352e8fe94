// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1, 0] is out of bounds for %alloca_2 (line 8 of @case_128543), seen with shape [1, 2]; memref.load at line 16 of @case_128543 (%i = 1, %j = 0)
// PASS: transform.apply_patterns.vector.transfer_to_scf
// PATTERN: (anonymous namespace)::lowering_n_d::TransferOpConversion<mlir::vector::TransferReadOp> on vector.transfer_read
// CAUSE: OutOfBounds
// NEEDS: vector.transfer_read
// FUNCTION: case_128543
// INPUT: %A: memref<2x3x2xi32> = [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]], %v: vector<1x2x2xi1> = [[[1, 0], [1, 0]]]
// NATIVE: confirms
// NATIVE-SOURCE: ( ( ( 1, 3 ) ), ( ( 0, 0 ) ) ) 1 2 3 4 5 6 7 8 9 10 11 12
// NATIVE-TARGET: ( ( ( 1, 0 ) ), ( ( 2, 4 ) ) ) 1 2 3 4 5 6 7 8 9 10 11 12
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The mask is unpacked in the order of the vector, but has that of the memref.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 128543
// FORMAT: 1

module {
  func.func @case_128543(%A: memref<2x3x2xi32>, %v: vector<1x2x2xi1>) -> vector<2x1x2xi32> {
    %c0 = arith.constant 0 : index
    %c0_i32 = arith.constant 0 : i32
    %read = vector.transfer_read %A[%c0, %c0, %c0], %c0_i32, %v {in_bounds = [false, false, true], permutation_map = affine_map<(d0, d1, d2) -> (d2, d0, d1)>} : memref<2x3x2xi32>, vector<2x1x2xi32>
    return %read : vector<2x1x2xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_128543"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.vector.transfer_to_scf"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 0
        } : !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<2x3x2xi32> = dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2x3x2xi32>
    %cst = arith.constant dense<[[[true, false], [true, false]]]> : vector<1x2x2xi1>
    %call = func.call @case_128543(%input_0, %cst) : (memref<2x3x2xi32>, vector<1x2x2xi1>) -> vector<2x1x2xi32>
    vector.print %call : vector<2x1x2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c3 step %c1 {
        scf.for %k = %c0 to %c2_2 step %c1 {
          %load = memref.load %input_0[%i, %j, %k] : memref<2x3x2xi32>
          vector.print %load : i32
        }
      }
    }
    return
  }
}

// BEFORE: func.func @case_128543(%A: memref<2x3x2xi32>, %v: vector<1x2x2xi1>) -> vector<2x1x2xi32> {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %read = vector.transfer_read %A[%c0, %c0, %c0], %c0_i32, %v {in_bounds = [false, false, true], permutation_map = affine_map<(d0, d1, d2) -> (d2, d0, d1)>} : memref<2x3x2xi32>, vector<2x1x2xi32>
// BEFORE:   return %read : vector<2x1x2xi32>
// BEFORE: }

// AFTER: func.func @case_128543(%A: memref<2x3x2xi32>, %v: vector<1x2x2xi1>) -> vector<2x1x2xi32> {
// AFTER:   %cst = arith.constant dense<0> : vector<i32>
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %c2 = arith.constant 2 : index
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %alloca = memref.alloca() : memref<vector<2x1x2xi32>>
// AFTER:   %alloca_2 = memref.alloca() : memref<vector<1x2x2xi1>>
// AFTER:   memref.store %v, %alloca_2[] : memref<vector<1x2x2xi1>>
// AFTER:   %type_cast = vector.type_cast %alloca : memref<vector<2x1x2xi32>> to memref<2xvector<1x2xi32>>
// AFTER:   %type_cast_2 = vector.type_cast %alloca_2 : memref<vector<1x2x2xi1>> to memref<1xvector<2x2xi1>>
// AFTER:   scf.for %i = %c0 to %c2 step %c1 {
// AFTER:     %type_cast_3 = vector.type_cast %type_cast : memref<2xvector<1x2xi32>> to memref<2x1xvector<2xi32>>
// AFTER:     %type_cast_4 = vector.type_cast %type_cast_2 : memref<1xvector<2x2xi1>> to memref<1x2xvector<2xi1>>
// AFTER:     scf.for %j = %c0 to %c1 step %c1 {
// AFTER:       %load = memref.load %type_cast_4[%i, %j] {nontemporal = false} : memref<1x2xvector<2xi1>>
// AFTER:       %type_cast_5 = vector.type_cast %type_cast_3 : memref<2x1xvector<2xi32>> to memref<2x1x2xvector<i32>>
// AFTER:       scf.for %k = %c0 to %c2 step %c1 {
// AFTER:         %extract = vector.extract %load[%k] : i1 from vector<2xi1>
// AFTER:         scf.if %extract {
// AFTER:           %read = vector.transfer_read %A[%j, %k, %i], %c0_i32 : memref<2x3x2xi32>, vector<i32>
// AFTER:           memref.store %read, %type_cast_5[%i, %j, %k] {nontemporal = false} : memref<2x1x2xvector<i32>>
// AFTER:         } else {
// AFTER:           memref.store %cst, %type_cast_5[%i, %j, %k] {nontemporal = false} : memref<2x1x2xvector<i32>>
// AFTER:         }
// AFTER:       }
// AFTER:     }
// AFTER:   }
// AFTER:   %load_2 = memref.load %alloca[] : memref<vector<2x1x2xi32>>
// AFTER:   return %load_2 : vector<2x1x2xi32>
// AFTER: }
