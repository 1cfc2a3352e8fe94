// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [4, 1] is out of bounds for a value of shape [4, 3]; vector.transfer_write at line 16 of @case_119177 (%i = 4)
// PASS: transform.apply_patterns.linalg.pad_vectorization
// PATTERN: PadOpVectorizationWithTransferWritePattern on tensor.pad
// CAUSE: ElementOutOfBounds
// NEEDS: iter_args tensor.extract_slice tensor.insert_slice tensor.pad vector.transfer_write
// FUNCTION: case_119177
// INPUT: %A: tensor<4x11xi32> = 4x11 elements
// NATIVE: shows-nothing
// NATIVE-SOURCE: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 4 5 6 7 8 9 10 11 0 0 0 0 0 14 15 16 17 18 19 20 21 22 0 0 0 0 0 25 26 27 28 29 30 31 32 33 0 0 0 0 0 36 37 38 39 ...
// NATIVE-TARGET: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 4 5 6 7 8 9 10 11 0 0 0 0 0 14 15 16 17 18 19 20 21 22 0 0 0 0 0 25 26 27 28 29 30 31 32 33 0 0 0 0 0 36 37 38 39 ...
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target writes row 4 of a tensor with 4 rows.
// ABOUT: A write is moved to the unpadded tensor, although an index outside the vector lies in the padding.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 119177
// FORMAT: 1

module {
  func.func @case_119177(%A: tensor<4x11xi32>) -> tensor<?x?xi32> {
    %c5 = arith.constant 5 : index
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %pad = tensor.pad %A low[%c1, 1] high[0, 1] {
    ^bb0(%i: index, %j: index):
      tensor.yield %c0_i32 : i32
    } : tensor<4x11xi32> to tensor<?x13xi32>
    %pad_2 = tensor.pad %pad low[0, %c1] high[%c1, 0] {
    ^bb0(%i: index, %j: index):
      tensor.yield %c0_i32 : i32
    } : tensor<?x13xi32> to tensor<?x?xi32>
    %loop = scf.for %i = %c1 to %c5 step %c1 iter_args(%acc = %pad_2) -> (tensor<?x?xi32>) {
      %cst = arith.constant dense<0> : tensor<4x3xi32>
      %pad_3 = tensor.pad %cst low[0, 0] high[1, 1] {
      ^bb0(%j: index, %k: index):
        tensor.yield %c0_i32 : i32
      } : tensor<4x3xi32> to tensor<5x4xi32>
      %cst_2 = arith.constant dense<0> : vector<3xi32>
      %written = vector.transfer_write %cst_2, %pad_3[%i, %c1] {in_bounds = [true]} : vector<3xi32>, tensor<5x4xi32>
      %slice = tensor.extract_slice %written[0, 0] [4, 3] [1, 1] : tensor<5x4xi32> to tensor<4x3xi32>
      %insert_slice = tensor.insert_slice %slice into %acc[%c1, %c1] [4, 3] [1, 1] : tensor<4x3xi32> into tensor<?x?xi32>
      scf.yield %insert_slice : tensor<?x?xi32>
    }
    return %loop : tensor<?x?xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_119177"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.linalg.pad_vectorization"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.linalg.pad_vectorization
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], [12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22], [23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33], [34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44]]> : tensor<4x11xi32>
    %call = func.call @case_119177(%cst) : (tensor<4x11xi32>) -> tensor<?x?xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c0_2 = arith.constant 0 : index
    %dim = tensor.dim %call, %c0_2 : tensor<?x?xi32>
    %c1_2 = arith.constant 1 : index
    %dim_2 = tensor.dim %call, %c1_2 : tensor<?x?xi32>
    scf.for %i = %c0 to %dim step %c1 {
      scf.for %j = %c0 to %dim_2 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<?x?xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_119177(%A: tensor<4x11xi32>) -> tensor<?x?xi32> {
// BEFORE:   %cst = arith.constant dense<0> : vector<3xi32>
// BEFORE:   %cst_2 = arith.constant dense<0> : tensor<4x3xi32>
// BEFORE:   %c5 = arith.constant 5 : index
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %pad = tensor.pad %A low[%c1, 1] high[0, 1] {
// BEFORE:   ^bb0(%i: index, %j: index):
// BEFORE:     tensor.yield %c0_i32 : i32
// BEFORE:   } : tensor<4x11xi32> to tensor<?x13xi32>
// BEFORE:   %pad_2 = tensor.pad %pad low[0, %c1] high[%c1, 0] {
// BEFORE:   ^bb0(%i: index, %j: index):
// BEFORE:     tensor.yield %c0_i32 : i32
// BEFORE:   } : tensor<?x13xi32> to tensor<?x?xi32>
// BEFORE:   %loop = scf.for %i = %c1 to %c5 step %c1 iter_args(%acc = %pad_2) -> (tensor<?x?xi32>) {
// BEFORE:     %pad_3 = tensor.pad %cst_2 low[0, 0] high[1, 1] {
// BEFORE:     ^bb0(%j: index, %k: index):
// BEFORE:       tensor.yield %c0_i32 : i32
// BEFORE:     } : tensor<4x3xi32> to tensor<5x4xi32>
// BEFORE:     %written = vector.transfer_write %cst, %pad_3[%i, %c1] {in_bounds = [true]} : vector<3xi32>, tensor<5x4xi32>
// BEFORE:     %slice = tensor.extract_slice %written[0, 0] [4, 3] [1, 1] : tensor<5x4xi32> to tensor<4x3xi32>
// BEFORE:     %insert_slice = tensor.insert_slice %slice into %acc[%c1, %c1] [4, 3] [1, 1] : tensor<4x3xi32> into tensor<?x?xi32>
// BEFORE:     scf.yield %insert_slice : tensor<?x?xi32>
// BEFORE:   }
// BEFORE:   return %loop : tensor<?x?xi32>
// BEFORE: }

// AFTER: func.func @case_119177(%A: tensor<4x11xi32>) -> tensor<?x?xi32> {
// AFTER:   %cst = arith.constant dense<0> : vector<3xi32>
// AFTER:   %cst_2 = arith.constant dense<0> : tensor<4x3xi32>
// AFTER:   %c5 = arith.constant 5 : index
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %pad = tensor.pad %A low[%c1, 1] high[0, 1] {
// AFTER:   ^bb0(%i: index, %j: index):
// AFTER:     tensor.yield %c0_i32 : i32
// AFTER:   } : tensor<4x11xi32> to tensor<?x13xi32>
// AFTER:   %pad_2 = tensor.pad %pad low[0, %c1] high[%c1, 0] {
// AFTER:   ^bb0(%i: index, %j: index):
// AFTER:     tensor.yield %c0_i32 : i32
// AFTER:   } : tensor<?x13xi32> to tensor<?x?xi32>
// AFTER:   %loop = scf.for %i = %c1 to %c5 step %c1 iter_args(%acc = %pad_2) -> (tensor<?x?xi32>) {
// AFTER:     %written = vector.transfer_write %cst, %cst_2[%i, %c1] : vector<3xi32>, tensor<4x3xi32>
// AFTER:     %insert_slice = tensor.insert_slice %written into %acc[%c1, %c1] [4, 3] [1, 1] : tensor<4x3xi32> into tensor<?x?xi32>
// AFTER:     scf.yield %insert_slice : tensor<?x?xi32>
// AFTER:   }
// AFTER:   return %loop : tensor<?x?xi32>
// AFTER: }
