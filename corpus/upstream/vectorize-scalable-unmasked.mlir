// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: element [] of result 0 is 107 in the source and poison in the target
// WHY: this is with a vscale of 2
// WHY: the source gets result 0 from linalg.generic at line 2 of @case_10567; the target gets it from vector.transfer_write at line 12 of @case_10567
// PASS: transform.structured.vectorize
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.addi linalg.generic
// FUNCTION: case_10567
// INPUT: %A: tensor<3xi32> = [1, 2, 3], %B: tensor<i32> = 101
// NATIVE: cannot-run
// NATIVE-SOURCE: 107
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2, three lanes of poison enter the sum.
// ABOUT: A scalable size that equals the static one gets no mask.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 10567
// FORMAT: 1

module {
  func.func @case_10567(%A: tensor<3xi32>, %B: tensor<i32>) -> tensor<i32> {
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%A : tensor<3xi32>) outs(%B : tensor<i32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      %addi = arith.addi %out, %in : i32
      linalg.yield %addi : i32
    } -> tensor<i32>
    return %generic : tensor<i32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_10567"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.vectorize"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        transform.structured.vectorize %target vector_sizes [[3]] {vectorize_nd_extract} : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
    %cst_2 = arith.constant dense<101> : tensor<i32>
    %call = func.call @case_10567(%cst, %cst_2) : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
    %extract = tensor.extract %call[] : tensor<i32>
    vector.print %extract : i32
    return
  }
}
