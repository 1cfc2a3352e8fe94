// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset -3 with size 4 and stride 1 leaves dimension 0, of size 4; tensor.extract_slice at %arg2 = 0, %arg4 = 3
// PASS: transform.structured.tile_using_for
// CAUSE: SliceOutOfBounds
// NEEDS: linalg.generic
// FUNCTION: case_19022
// INPUT: ([4x4], [4])
// ARGUMENT: The target takes a slice at offset -3.
// ABOUT: The slice of an operand is computed as if its indexing map increased.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 19022
// FORMAT: 1

module {
  func.func @case_19022(%arg0: tensor<4x4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (3 - d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0, %arg1, %arg1 : tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) outs(%arg1 : tensor<4xf32>) {
    ^bb0(%arg2: f32, %arg3: f32, %arg4: f32, %arg5: f32):
      linalg.yield %arg5 : f32
    } -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_19022"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        %new:3 = transform.structured.tile_using_for %target tile_sizes [1, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0], [13.0, 14.0, 15.0, 16.0]]> : tensor<4x4xf32>
    %1 = arith.constant dense<[101.0, 102.0, 103.0, 104.0]> : tensor<4xf32>
    %2 = func.call @case_19022(%0, %1) : (tensor<4x4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c4 step %c1 {
      %3 = tensor.extract %2[%arg0] : tensor<4xf32>
      %c-1_i32 = arith.constant -1 : i32
      %4 = arith.cmpf uno, %3, %3 : f32
      %5 = arith.bitcast %3 : f32 to i32
      %6 = arith.select %4, %c-1_i32, %5 : i32
      vector.print %6 : i32
    }
    return
  }
}
