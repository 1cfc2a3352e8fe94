// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: race
// DETAIL: in the target, data race on element [0, 0, 0] of %pack_3 (line 19 of @case_7127); write by linalg.generic at line 20 of @case_7127; write by linalg.generic at line 20 of @case_7127
// PASS: transform.structured.pack_greedily
// NEEDS: arith.addi linalg.generic tensor.empty
// FUNCTION: case_7127
// INPUT: %A: tensor<1x1xi32> = [[1]]
// NATIVE: cannot-run
// NATIVE-SOURCE: 0
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: A loop that the output does not have is marked `parallel`, so its iterations race.
// ABOUT: The iterator types are permuted in another way than the maps.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 7127
// FORMAT: 1

module {
  func.func @case_7127(%A: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<0> : tensor<1x1xi32>
    %c0_i32 = arith.constant 0 : i32
    %empty = tensor.empty(%c1) : tensor<1x1x?x1xi32>
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d2)>], iterator_types = ["parallel", "reduction", "parallel", "reduction"]} ins(%empty, %A : tensor<1x1x?x1xi32>, tensor<1x1xi32>) outs(%cst : tensor<1x1xi32>) attrs = {target} {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      %addi = arith.addi %out, %c0_i32 : i32
      linalg.yield %addi : i32
    } -> tensor<1x1xi32>
    return %generic : tensor<1x1xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_7127"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.pack_greedily"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.pack_greedily %target matmul_packed_sizes = [2, 2, 2] matmul_inner_dims_order = [1, 2, 0] : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1x1xi32>
    %call = func.call @case_7127(%cst) : (tensor<1x1xi32>) -> tensor<1x1xi32>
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
