// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %B[0, 0, 1] is 3 in the source and 2 in the target
// WHY: the source last writes %B[0, 0, 1] with linalg.generic at line 2 of @case_83842; the target last writes it with linalg.generic at line 4 of @case_83842
// WHY: the target's linalg.generic at line 4 of @case_83842 writes 2 to %B[0, 0, 1], where the source writes 3
// PASS: transform.structured.flatten_elementwise
// EFFECT: other-value
// NEEDS: linalg.generic
// FUNCTION: case_83842
// INPUT: %A: memref<1x2x2xi32> = [[[1, 2], [3, 4]]], %B: memref<1x2x2xi32> = [[[101, 102], [103, 104]]]
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 3 4 1 3 2 4
// NATIVE-TARGET: 1 2 3 4 1 2 3 4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An operand with a permuted map is flattened as if it had the identity.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 83842
// FORMAT: 1

module {
  func.func @case_83842(%A: memref<1x2x2xi32>, %B: memref<1x2x2xi32>) {
    linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%A : memref<1x2x2xi32>) outs(%B : memref<1x2x2xi32>) attrs = {target} {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_83842"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.flatten_elementwise"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.flatten_elementwise %target : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<1x2x2xi32> = dense<[[[1, 2], [3, 4]]]>
  memref.global "private" @input_1 : memref<1x2x2xi32> = dense<[[[101, 102], [103, 104]]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x2x2xi32>
    %input_1 = memref.get_global @input_1 : memref<1x2x2xi32>
    func.call @case_83842(%input_0, %input_1) : (memref<1x2x2xi32>, memref<1x2x2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c2 step %c1 {
        scf.for %k = %c0 to %c2_2 step %c1 {
          %load = memref.load %input_0[%i, %j, %k] : memref<1x2x2xi32>
          vector.print %load : i32
        }
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_3 = arith.constant 1 : index
    %c1_4 = arith.constant 1 : index
    %c2_3 = arith.constant 2 : index
    %c2_4 = arith.constant 2 : index
    scf.for %i = %c0_2 to %c1_4 step %c1_3 {
      scf.for %j = %c0_2 to %c2_3 step %c1_3 {
        scf.for %k = %c0_2 to %c2_4 step %c1_3 {
          %load_2 = memref.load %input_1[%i, %j, %k] : memref<1x2x2xi32>
          vector.print %load_2 : i32
        }
      }
    }
    return
  }
}
