// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [] of result 0 is 303 in the source and 404 in the target
// WHY: the source gets result 0 from linalg.generic at line 2 of @case_12113; the target gets it from linalg.generic at line 2 of @case_12113
// PASS: transform.apply_patterns.linalg.erase_unnecessary_inputs
// PATTERN: (anonymous namespace)::FoldDuplicateInputBbArgs on linalg.generic
// EFFECT: other-value
// NEEDS: arith.addi linalg.generic
// FUNCTION: case_12113
// INPUT: %A: tensor<2xi32> = [1, 2], %B: tensor<i32> = 101
// NATIVE: confirms
// NATIVE-SOURCE: 303
// NATIVE-TARGET: 404
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An input that is the same tensor as the init is replaced by the accumulator.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 12113
// FORMAT: 1

module {
  func.func @case_12113(%A: tensor<2xi32>, %B: tensor<i32>) -> tensor<i32> {
    %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%A, %B : tensor<2xi32>, tensor<i32>) outs(%B : tensor<i32>) {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      %addi = arith.addi %in_2, %out : i32
      linalg.yield %addi : i32
    } -> tensor<i32>
    return %generic : tensor<i32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_12113"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.linalg.erase_unnecessary_inputs"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.linalg.erase_unnecessary_inputs
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<[1, 2]> : tensor<2xi32>
    %cst_2 = arith.constant dense<101> : tensor<i32>
    %call = func.call @case_12113(%cst, %cst_2) : (tensor<2xi32>, tensor<i32>) -> tensor<i32>
    %extract = tensor.extract %call[] : tensor<i32>
    vector.print %extract : i32
    return
  }
}

// BEFORE: func.func @case_12113(%A: tensor<2xi32>, %B: tensor<i32>) -> tensor<i32> {
// BEFORE:   %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%A, %B : tensor<2xi32>, tensor<i32>) outs(%B : tensor<i32>) {
// BEFORE:   ^bb0(%in: i32, %in_2: i32, %out: i32):
// BEFORE:     %addi = arith.addi %in_2, %out : i32
// BEFORE:     linalg.yield %addi : i32
// BEFORE:   } -> tensor<i32>
// BEFORE:   return %generic : tensor<i32>
// BEFORE: }

// AFTER: func.func @case_12113(%A: tensor<2xi32>, %B: tensor<i32>) -> tensor<i32> {
// AFTER:   %generic = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%A, %B : tensor<2xi32>, tensor<i32>) outs(%B : tensor<i32>) {
// AFTER:   ^bb0(%in: i32, %in_2: i32, %out: i32):
// AFTER:     %addi = arith.addi %out, %out : i32
// AFTER:     linalg.yield %addi : i32
// AFTER:   } -> tensor<i32>
// AFTER:   return %generic : tensor<i32>
// AFTER: }
