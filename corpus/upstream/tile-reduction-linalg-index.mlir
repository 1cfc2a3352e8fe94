// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [] of result 0 is 3 in the source and 1 in the target
// WHY: the source gets result 0 from linalg.generic at line 3 of @case_9348; the target gets it from linalg.reduce at line 26 of @case_9348
// PASS: transform.structured.tile_reduction_using_for
// EFFECT: other-value
// NEEDS: arith.addi arith.index_cast linalg.generic linalg.index
// FUNCTION: case_9348
// INPUT: %A: tensor<3xi32> = [1, 2, 3]
// NATIVE: confirms
// NATIVE-SOURCE: 3
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `linalg.index` does not get the offset of the tile.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 9348
// FORMAT: 1

module {
  func.func @case_9348(%A: tensor<3xi32>) -> tensor<i32> {
    %cst = arith.constant dense<0> : tensor<i32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%A : tensor<3xi32>) outs(%cst : tensor<i32>) attrs = {target} {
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
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_9348"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.tile_reduction_using_for"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.tile_reduction_using_for %target by tile_sizes = [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
    %call = func.call @case_9348(%cst) : (tensor<3xi32>) -> tensor<i32>
    %extract = tensor.extract %call[] : tensor<i32>
    vector.print %extract : i32
    return
  }
}
