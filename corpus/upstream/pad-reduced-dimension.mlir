// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [] of result 0 is 1 in the source and 0 in the target
// PASS: transform.structured.pad_tiling_interface
// EFFECT: other-value
// NEEDS: linalg.generic
// FUNCTION: case_20007
// INPUT: ([1 of 1], [ of 101])
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A reduced dimension is padded with zero, whatever the combiner.
// IN: 22
// KNOWN: set, #216517
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 20007
// FORMAT: 1

module {
  func.func @case_20007(%arg0: tensor<1xi32>, %arg1: tensor<i32>) -> tensor<i32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg0 : tensor<1xi32>) outs(%arg1 : tensor<i32>) {
    ^bb0(%arg2: i32, %arg3: i32):
      linalg.yield %arg2 : i32
    } -> tensor<i32>
    return %0 : tensor<i32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_20007"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        %new:2 = transform.structured.pad_tiling_interface %target to padding_sizes [3] pad_to_multiple_of : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<1> : tensor<1xi32>
    %1 = arith.constant dense<101> : tensor<i32>
    %2 = func.call @case_20007(%0, %1) : (tensor<1xi32>, tensor<i32>) -> tensor<i32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %3 = tensor.extract %2[] : tensor<i32>
    vector.print %3 : i32
    return
  }
}
