// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 36582 in the source and 4326 in the target
// WHY: the source gets result 0 from linalg.matmul at line 2 of @case_8748; the target gets it from linalg.matmul at line 2 of @case_8748
// PASS: transform.structured.specialize
// EFFECT: other-value
// NEEDS: arith.addi arith.extui arith.muli linalg.matmul
// FUNCTION: case_8748
// INPUT: %A: tensor<1x1xi8> = [[-65]], %B: tensor<1x1xi32> = [[101]]
// NATIVE: confirms
// NATIVE-SOURCE: 36582
// NATIVE-TARGET: 4326
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Unsigned extensions in the body become the matmul's default signed ones.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 8748
// FORMAT: 1

module {
  func.func @case_8748(%A: tensor<1x1xi8>, %B: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %matmul = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>, target} ins(%A, %A : tensor<1x1xi8>, tensor<1x1xi8>) outs(%B : tensor<1x1xi32>) -> tensor<1x1xi32>
    return %matmul : tensor<1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_8748"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.specialize"} {
      ^bb0(%function: !transform.any_op):
        transform.sequence %function : !transform.any_op failures(propagate) {
        ^bb0(%unused: !transform.any_op):
          %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
          %generic = transform.structured.generalize %target : (!transform.any_op) -> !transform.any_op
          %new = transform.structured.specialize %generic : (!transform.any_op) -> !transform.any_op
        }
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<-65> : tensor<1x1xi8>
    %cst_2 = arith.constant dense<101> : tensor<1x1xi32>
    %call = func.call @case_8748(%cst, %cst_2) : (tensor<1x1xi8>, tensor<1x1xi32>) -> tensor<1x1xi32>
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
