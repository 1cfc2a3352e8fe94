// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 102 in the source and 103 in the target
// WHY: the source gets result 0 from linalg.generic at line 2 of @case_6902; the target gets it from linalg.unpack at line 14 of @case_6902
// PASS: transform.structured.pack
// EFFECT: other-value
// NEEDS: arith.addi linalg.generic
// FUNCTION: case_6902
// INPUT: %A: tensor<1x1xi32> = [[1]], %B: tensor<1xi32> = [101]
// NATIVE: cannot-run
// NATIVE-SOURCE: 102
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The payload adds 1 for each element, and the padded one counts too.
// ABOUT: A reduced dimension is padded with zero, whatever the payload does with it.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 6902
// FORMAT: 1

module {
  func.func @case_6902(%A: tensor<1x1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%A : tensor<1x1xi32>) outs(%B : tensor<1xi32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      %c1_i32 = arith.constant 1 : i32
      %addi = arith.addi %out, %c1_i32 : i32
      linalg.yield %addi : i32
    } -> tensor<1xi32>
    return %generic : tensor<1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_6902"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.pack"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.pack %target packed_sizes = [2, 2] : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1x1xi32>
    %cst_2 = arith.constant dense<101> : tensor<1xi32>
    %call = func.call @case_6902(%cst, %cst_2) : (tensor<1x1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<1xi32>
      vector.print %extract : i32
    }
    return
  }
}
