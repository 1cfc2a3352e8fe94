// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 1 with size 1 and stride 1 leaves dimension 0, of size 1; tensor.extract_slice at line 5 of @case_5301
// PASS: transform.structured.hoist_pad
// CAUSE: SliceOutOfBounds
// NEEDS: empty-loop tensor.extract tensor.extract_slice tensor.pad
// FUNCTION: case_5301
// INPUT: %A: tensor<1x4x4xi32> = [[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]], %B: memref<i32> = 101
// NATIVE: shows-nothing
// NATIVE-SOURCE: 101
// NATIVE-TARGET: 101
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The slice is out of bounds, and only the target takes it.
// ABOUT: A slice is hoisted out of a loop that may not run.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 5301
// FORMAT: 1

module {
  func.func @case_5301(%A: tensor<1x4x4xi32>, %B: memref<i32>) {
    %c1 = arith.constant 1 : index
    %c0_i32 = arith.constant 0 : i32
    scf.for %i = %c1 to %c1 step %c1 {
      %slice = tensor.extract_slice %A[%c1, %c1, 0] [%c1, 3, 1] [1, 1, 1] : tensor<1x4x4xi32> to tensor<?x3x1xi32>
      %pad = tensor.pad %slice low[0, 1, 0] high[%c1, 0, 1] {
      ^bb0(%j: index, %k: index, %l: index):
        tensor.yield %c0_i32 : i32
      } {target} : tensor<?x3x1xi32> to tensor<2x4x2xi32>
      %extract = tensor.extract %pad[%c1, %c1, %c1] : tensor<2x4x2xi32>
      memref.store %extract, %B[] : memref<i32>
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_5301"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.hoist_pad"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.hoist_pad %target by 2 loops : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<i32> = dense<101>
  func.func @main() {
    %cst = arith.constant dense<[[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]]> : tensor<1x4x4xi32>
    %input_0 = memref.get_global @input_0 : memref<i32>
    func.call @case_5301(%cst, %input_0) : (tensor<1x4x4xi32>, memref<i32>) -> ()
    %load = memref.load %input_0[] : memref<i32>
    vector.print %load : i32
    return
  }
}
