// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[] is 0 in the source and 1 in the target
// WHY: the source last writes %A[] with memref.store at line 9 of @case_26635 (%i = 61, %j = 36); the target never writes it
// WHY: the source writes %A[] 2294 times, and the target never writes it: the target leaves out the source's memref.store at line 9 of @case_26635 (%i = 0, %j = 0)
// PASS: transform.loop.coalesce
// EFFECT: lost-iteration
// NEEDS: integer-counter
// FUNCTION: case_26635
// INPUT: %A: memref<i32> = 1
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The product of two trip counts overflows the `i8` of the counters.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 26635
// FORMAT: 1

module {
  func.func @case_26635(%A: memref<i32>) {
    %c0_i8 = arith.constant 0 : i8
    %c62_i8 = arith.constant 62 : i8
    %c1_i8 = arith.constant 1 : i8
    %c37_i8 = arith.constant 37 : i8
    scf.for %i = %c0_i8 to %c62_i8 step %c1_i8 : i8 {
      scf.for %j = %c0_i8 to %c37_i8 step %c1_i8 : i8 {
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %A[] : memref<i32>
      }
    } {target}
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_26635"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.loop.coalesce"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.loop.coalesce %target : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<i32>
    func.call @case_26635(%input_0) : (memref<i32>) -> ()
    %load = memref.load %input_0[] : memref<i32>
    vector.print %load : i32
    return
  }
}
