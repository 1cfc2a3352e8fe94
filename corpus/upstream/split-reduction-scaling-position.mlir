// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 165 in the source and 137 in the target
// WHY: the source gets result 0 from linalg.reduce at line 2 of @case_35660; the target gets it from linalg.generic at line 11 of @case_35660
// PASS: transform.structured.split_reduction
// EFFECT: other-value
// NEEDS: arith.addi linalg.reduce
// FUNCTION: case_35660
// INPUT: %A: tensor<1x8x2xi32> = [[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12], [13, 14], [15, 16]]], %B: tensor<1x2xi32> = [[101, 102]]
// NATIVE: confirms
// NATIVE-SOURCE: 165 174
// NATIVE-TARGET: 137 202
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The scaling algorithm puts the new dimension at the reduction's place, and then reduces another.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 35660
// FORMAT: 1

module {
  func.func @case_35660(%A: tensor<1x8x2xi32>, %B: tensor<1x2xi32>) -> tensor<1x2xi32> {
    %reduce = linalg.reduce ins(%A : tensor<1x8x2xi32>) outs(%B : tensor<1x2xi32>) dimensions = [1] {target} (%in: i32, %out: i32) {
      %addi = arith.addi %in, %out : i32
      linalg.yield %addi : i32
    }
    return %reduce : tensor<1x2xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_35660"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.split_reduction"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.split_reduction %target {split_factor = 4, insert_split_dimension = 2, use_scaling_algorithm} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[[[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [11, 12], [13, 14], [15, 16]]]> : tensor<1x8x2xi32>
    %cst_2 = arith.constant dense<[[101, 102]]> : tensor<1x2xi32>
    %call = func.call @case_35660(%cst, %cst_2) : (tensor<1x8x2xi32>, tensor<1x2xi32>) -> tensor<1x2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c2 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<1x2xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}
