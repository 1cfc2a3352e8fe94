// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 21 in the source and 7 in the target
// WHY: the source gets result 0 from linalg.generic at line 6 of @case_4532; the target gets it from scf.for at line 14 of @case_4532
// PASS: transform.structured.fuse
// EFFECT: other-value
// NEEDS: arith.addi linalg.fill linalg.generic
// FUNCTION: case_4532
// NATIVE: confirms
// NATIVE-SOURCE: 21
// NATIVE-TARGET: 7
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The fill of the init is fused into a tiled reduction loop, and so clears it in each tile.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 4532
// FORMAT: 1

module {
  func.func @case_4532() -> tensor<1x1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %cst = arith.constant dense<7> : tensor<1x1x3xi32>
    %cst_2 = arith.constant dense<0> : tensor<1x1xi32>
    %fill = linalg.fill ins(%c0_i32 : i32) outs(%cst_2 : tensor<1x1xi32>) -> tensor<1x1xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d1, d2)>], iterator_types = ["reduction", "parallel", "parallel", "reduction"]} ins(%cst : tensor<1x1x3xi32>) outs(%fill : tensor<1x1xi32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      %addi = arith.addi %out, %in : i32
      linalg.yield %addi : i32
    } -> tensor<1x1xi32>
    return %generic : tensor<1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_4532"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.fuse"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.fuse %target tile_sizes [2, 2, 0, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %call = func.call @case_4532() : () -> tensor<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<1x1xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}
