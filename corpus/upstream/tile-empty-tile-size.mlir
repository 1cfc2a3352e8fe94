// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a size of -1 is negative; tensor.extract_slice at line 14 of @case_733 (%i = 1)
// PASS: transform.structured.tile_using_forall
// CAUSE: NegativeSize
// NEEDS: linalg.generic
// FUNCTION: case_733
// INPUT: %A: tensor<1x1x1xi32> = [[[1]]], %B: tensor<1x1xi32> = [[101]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target takes a slice of size -1.
// ABOUT: The slice size of an empty tile is the map of -1, plus 1, which a stride makes negative.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 733
// FORMAT: 1

module {
  func.func @case_733(%A: tensor<1x1x1xi32>, %B: tensor<1x1xi32>) -> tensor<1x1x1xi32> {
    %cst = arith.constant dense<0> : tensor<1x1x1xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0 * 2, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%A, %B : tensor<1x1x1xi32>, tensor<1x1xi32>) outs(%cst : tensor<1x1x1xi32>) attrs = {sibling} {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<1x1x1xi32>
    return %generic : tensor<1x1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_733"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.tile_using_forall"} {
      ^bb0(%function: !transform.any_op):
        transform.sequence %function : !transform.any_op failures(propagate) {
        ^bb0(%unused: !transform.any_op):
          %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
          %target_tiles:2 = transform.structured.tile_using_forall %target num_threads [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
          %sibling = transform.structured.match attributes {sibling} in %function : (!transform.any_op) -> !transform.any_op
          %sibling_tiles:2 = transform.structured.tile_using_forall %sibling num_threads [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
        }
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1x1x1xi32>
    %cst_2 = arith.constant dense<101> : tensor<1x1xi32>
    %call = func.call @case_733(%cst, %cst_2) : (tensor<1x1x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    %c1_4 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        scf.for %k = %c0 to %c1_4 step %c1 {
          %extract = tensor.extract %call[%i, %j, %k] : tensor<1x1x1xi32>
          vector.print %extract : i32
        }
      }
    }
    return
  }
}
