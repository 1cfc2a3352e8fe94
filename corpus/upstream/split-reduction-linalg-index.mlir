// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [] of result 0 is 56 in the source and 1 in the target
// WHY: the source gets result 0 from linalg.generic at line 3 of @case_9113; the target gets it from linalg.generic at line 14 of @case_9113
// PASS: transform.structured.split_reduction
// EFFECT: other-value
// NEEDS: arith.addi arith.index_cast linalg.generic linalg.index
// FUNCTION: case_9113
// INPUT: %A: tensor<i32> = 1
// NATIVE: confirms
// NATIVE-SOURCE: 56
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `linalg.index` is not adjusted to the split loops.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 9113
// FORMAT: 1

module {
  func.func @case_9113(%A: tensor<i32>) -> tensor<i32> {
    %cst = arith.constant dense<0> : tensor<11xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%cst : tensor<11xi32>) outs(%A : tensor<i32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      %index = linalg.index 0 : index
      %index_cast = arith.index_cast %index : index to i32
      %addi = arith.addi %out, %index_cast : i32
      linalg.yield %addi : i32
    } -> tensor<i32>
    return %generic : tensor<i32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_9113"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.split_reduction"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.split_reduction %target {split_factor = 11, insert_split_dimension = 0, inner_parallel, use_alloc} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<i32>
    %call = func.call @case_9113(%cst) : (tensor<i32>) -> tensor<i32>
    %extract = tensor.extract %call[] : tensor<i32>
    vector.print %extract : i32
    return
  }
}
