// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [4] of result 0 is 3 in the source and 2 in the target
// WHY: the source gets result 0 from linalg.generic at line 3 of @case_269591; the target gets it from scf.for at line 6 of @case_269591
// PASS: transform.structured.fuse
// EFFECT: other-value
// NEEDS: linalg.generic
// FUNCTION: case_269591
// INPUT: %A: tensor<3xi32> = [1, 2, 3]
// NATIVE: confirms
// NATIVE-SOURCE: 1 1 2 2 3
// NATIVE-TARGET: 1 1 2 2 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The tile of an operand with a `floordiv` map is indexed as if it began at a multiple.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 269591
// FORMAT: 1

module {
  func.func @case_269591(%A: tensor<3xi32>) -> tensor<5xi32> {
    %cst = arith.constant dense<0> : tensor<5xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0 floordiv 2)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%A : tensor<3xi32>) outs(%cst : tensor<5xi32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<5xi32>
    return %generic : tensor<5xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_269591"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.fuse"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new:2 = transform.structured.fuse %target tile_sizes [3] {apply_cleanup} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
    %call = func.call @case_269591(%cst) : (tensor<3xi32>) -> tensor<5xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    scf.for %i = %c0 to %c5 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<5xi32>
      vector.print %extract : i32
    }
    return
  }
}
