// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [5, 0, 0] is out of bounds for a value of shape [5, 6, 4]; vector.transfer_read at line 5 of @case_13149
// PASS: transform.apply_patterns.linalg.pad_vectorization
// PATTERN: PadOpVectorizationWithTransferReadPattern on tensor.pad
// CAUSE: ElementOutOfBounds
// NEEDS: tensor.pad vector.transfer_read
// FUNCTION: case_13149
// INPUT: %A: tensor<5x6x4xi32> = 5x6x4 elements
// NATIVE: shows-nothing
// NATIVE-SOURCE: ( ( 0, 0, 0, 0, 0, 0 ), ( 0, 0, 0, 0, 0, 0 ) )
// NATIVE-TARGET: ( ( 0, 0, 0, 0, 0, 0 ), ( 0, 0, 0, 0, 0, 0 ) )
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target reads row 5 of a tensor with 5 rows, which `in_bounds` cannot excuse.
// ABOUT: A read is moved to the unpadded tensor, although an index outside the vector lies in the padding.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 13149
// FORMAT: 1

module {
  func.func @case_13149(%A: tensor<5x6x4xi32>) -> vector<2x6xi32> {
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : index
    %c0_i32 = arith.constant 0 : i32
    %pad = tensor.pad %A low[0, 0, 0] high[1, 2, 2] {
    ^bb0(%i: index, %j: index, %k: index):
      tensor.yield %c0_i32 : i32
    } : tensor<5x6x4xi32> to tensor<6x8x6xi32>
    %read = vector.transfer_read %pad[%c5, %c0, %c0], %c0_i32 {in_bounds = [true, true]} : tensor<6x8x6xi32>, vector<2x6xi32>
    return %read : vector<2x6xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_13149"} in %root : (!transform.any_op) -> !transform.any_op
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
    %cst = arith.constant dense<[[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [17, 18, 19, 20], [21, 22, 23, 24]], [[25, 26, 27, 28], [29, 30, 31, 32], [33, 34, 35, 36], [37, 38, 39, 40], [41, 42, 43, 44], [45, 46, 47, 48]], [[49, 50, 51, 52], [53, 54, 55, 56], [57, 58, 59, 60], [61, 62, 63, 64], [65, 66, 67, 68], [69, 70, 71, 72]], [[73, 74, 75, 76], [77, 78, 79, 80], [81, 82, 83, 84], [85, 86, 87, 88], [89, 90, 91, 92], [93, 94, 95, 96]], [[97, 98, 99, 100], [101, 102, 103, 104], [105, 106, 107, 108], [109, 110, 111, 112], [113, 114, 115, 116], [117, 118, 119, 120]]]> : tensor<5x6x4xi32>
    %call = func.call @case_13149(%cst) : (tensor<5x6x4xi32>) -> vector<2x6xi32>
    vector.print %call : vector<2x6xi32>
    return
  }
}

// BEFORE: func.func @case_13149(%A: tensor<5x6x4xi32>) -> vector<2x6xi32> {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %c5 = arith.constant 5 : index
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %pad = tensor.pad %A low[0, 0, 0] high[1, 2, 2] {
// BEFORE:   ^bb0(%i: index, %j: index, %k: index):
// BEFORE:     tensor.yield %c0_i32 : i32
// BEFORE:   } : tensor<5x6x4xi32> to tensor<6x8x6xi32>
// BEFORE:   %read = vector.transfer_read %pad[%c5, %c0, %c0], %c0_i32 {in_bounds = [true, true]} : tensor<6x8x6xi32>, vector<2x6xi32>
// BEFORE:   return %read : vector<2x6xi32>
// BEFORE: }

// AFTER: func.func @case_13149(%A: tensor<5x6x4xi32>) -> vector<2x6xi32> {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %c5 = arith.constant 5 : index
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %read = vector.transfer_read %A[%c5, %c0, %c0], %c0_i32 {in_bounds = [true, false]} : tensor<5x6x4xi32>, vector<2x6xi32>
// AFTER:   return %read : vector<2x6xi32>
// AFTER: }
