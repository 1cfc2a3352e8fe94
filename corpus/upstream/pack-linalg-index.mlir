// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [1] of result 0 is 1 in the source and 0 in the target
// WHY: the source gets result 0 from linalg.generic at line 3 of @case_33401; the target gets it from linalg.unpack at line 11 of @case_33401
// PASS: transform.structured.pack
// EFFECT: other-value
// NEEDS: arith.index_cast linalg.generic linalg.index
// FUNCTION: case_33401
// NATIVE: cannot-run
// NATIVE-SOURCE: 0 1
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: Element 1 gets the index 0.
// ABOUT: `linalg.index` is left to give the number of the tile.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 33401
// FORMAT: 1

module {
  func.func @case_33401() -> tensor<2xi32> {
    %cst = arith.constant dense<0> : tensor<2xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%cst : tensor<2xi32>) attrs = {target} {
    ^bb0(%out: i32):
      %index = linalg.index 0 : index
      %index_cast = arith.index_cast %index : index to i32
      linalg.yield %index_cast : i32
    } -> tensor<2xi32>
    return %generic : tensor<2xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_33401"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.pack"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.pack %target packed_sizes = [2] : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %call = func.call @case_33401() : () -> tensor<2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<2xi32>
      vector.print %extract : i32
    }
    return
  }
}
