// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 1.8446744e19 in the source and 1.0 in the target
// WHY: the source gets result 0 from linalg.matmul at line 6 of @case_36812; the target gets it from linalg.matmul at line 8 of @case_36812
// PASS: transform.structured.transpose_matmul
// EFFECT: other-value
// NEEDS: arith.addf arith.mulf arith.uitofp linalg.fill linalg.matmul tensor.empty
// FUNCTION: case_36812
// INPUT: %A: tensor<1x1xi32> = [[-1]]
// NATIVE: confirms
// NATIVE-SOURCE: 1602224128
// NATIVE-TARGET: 1065353216
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The new matmul loses `cast_unsigned`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 36812
// FORMAT: 1

module {
  func.func @case_36812(%A: tensor<1x1xi32>) -> tensor<?x?xf32> {
    %cst = arith.constant 0.0 : f32
    %c1 = arith.constant 1 : index
    %empty = tensor.empty(%c1, %c1) : tensor<?x?xf32>
    %fill = linalg.fill ins(%cst : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
    %matmul = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>, target} ins(%A, %A : tensor<1x1xi32>, tensor<1x1xi32>) outs(%fill : tensor<?x?xf32>) -> tensor<?x?xf32>
    return %matmul : tensor<?x?xf32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_36812"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.transpose_matmul"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.transpose_matmul %target <lhs> : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<-1> : tensor<1x1xi32>
    %call = func.call @case_36812(%cst) : (tensor<1x1xi32>) -> tensor<?x?xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c0_2 = arith.constant 0 : index
    %dim = tensor.dim %call, %c0_2 : tensor<?x?xf32>
    %c1_2 = arith.constant 1 : index
    %dim_2 = tensor.dim %call, %c1_2 : tensor<?x?xf32>
    scf.for %i = %c0 to %dim step %c1 {
      scf.for %j = %c0 to %dim_2 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<?x?xf32>
        %c-1_i32 = arith.constant -1 : i32
        %cmpf = arith.cmpf uno, %extract, %extract : f32
        %bitcast = arith.bitcast %extract : f32 to i32
        %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
        vector.print %select : i32
      }
    }
    return
  }
}
