// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is -3 in the source and -4 in the target
// WHY: the source gets result 0 from linalg.generic at line 4 of @case_141200; the target gets it from linalg.matmul at line 4 of @case_141200
// PASS: transform.structured.specialize
// EFFECT: other-value
// NEEDS: arith.addi arith.muli linalg.generic
// FUNCTION: case_141200
// INPUT: %A: tensor<2x2xi32> = [[1, 2], [3, 4]]
// NATIVE: confirms
// NATIVE-SOURCE: -3 -7
// NATIVE-TARGET: -4 -6
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A contraction with a transposed operand becomes a matmul with the default maps.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 141200
// FORMAT: 1

module {
  func.func @case_141200(%A: tensor<2x2xi32>) -> tensor<1x2xi32> {
    %cst = arith.constant dense<-1> : tensor<1x2xi32>
    %cst_2 = arith.constant dense<0> : tensor<1x2xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%cst, %A : tensor<1x2xi32>, tensor<2x2xi32>) outs(%cst_2 : tensor<1x2xi32>) attrs = {target} {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      %muli = arith.muli %in, %in_2 : i32
      %addi = arith.addi %out, %muli : i32
      linalg.yield %addi : i32
    } -> tensor<1x2xi32>
    return %generic : tensor<1x2xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_141200"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.specialize"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.specialize %target : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
    %call = func.call @case_141200(%cst) : (tensor<2x2xi32>) -> tensor<1x2xi32>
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
