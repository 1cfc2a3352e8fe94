// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [1, 0] of result 0 is 5 in the source and 0 in the target
// PASS: transform.structured.hoist_pad
// EFFECT: other-value
// NEEDS: empty-loop iter_args tensor.extract_slice tensor.insert_slice tensor.pad
// FUNCTION: case_20255
// INPUT: ([2x4])
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 3 4 5 6 7 8
// NATIVE-TARGET: 1 2 3 4 0 0 0 8
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The slice that removes the padding after the loop uses the offsets of the wrong slice.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 20255
// FORMAT: 1

module {
  func.func @case_20255(%arg0: tensor<2x4xi32>) -> tensor<2x4xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg1 = %c0 to %c0 step %c1 iter_args(%arg2 = %arg0) -> (tensor<2x4xi32>) {
      %1 = tensor.extract_slice %arg2[1, 0] [1, 3] [1, 1] : tensor<2x4xi32> to tensor<1x3xi32>
      %2 = tensor.pad %1 low[0, 0] high[1, 1] {
      ^bb0(%arg3: index, %arg4: index):
        tensor.yield %c0_i32 : i32
      } : tensor<1x3xi32> to tensor<2x4xi32>
      %3 = tensor.extract_slice %2[0, 0] [1, 3] [0, 0] : tensor<2x4xi32> to tensor<1x3xi32>
      %4 = tensor.insert_slice %3 into %arg2[1, 0] [1, 3] [1, 1] : tensor<1x3xi32> into tensor<2x4xi32>
      scf.yield %4 : tensor<2x4xi32>
    }
    return %0 : tensor<2x4xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20255"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match ops{["tensor.pad"]} in %function : (!transform.any_op) -> !transform.any_op
        %new:1 = transform.structured.hoist_pad %target by 1 loops : (!transform.any_op) -> (!transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
    %1 = func.call @case_20255(%0) : (tensor<2x4xi32>) -> tensor<2x4xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      scf.for %arg1 = %c0 to %c4 step %c1 {
        %2 = tensor.extract %1[%arg0, %arg1] : tensor<2x4xi32>
        vector.print %2 : i32
      }
    }
    return
  }
}
