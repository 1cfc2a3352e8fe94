// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[1] is 0 in the source and 2 in the target
// WHY: the source writes %A[1] once, and the target never writes it: the target leaves out the source's memref.store at line 4 of @case_2510 (%i = 0, %j = 0, %k = 0, %l = 1)
// PASS: transform.gpu.map_forall_to_blocks
// LABEL: trusts its caller
// EFFECT: lost-iteration
// NEEDS: scf.forall
// FUNCTION: case_2510
// INPUT: %A: memref<2xi32> = [1, 2]
// NATIVE: cannot-run
// NATIVE-SOURCE: 0 0
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The grid has one block for two iterations, so a cell is never written.
// ABOUT: With more than three linear ids and no `grid_dims`, iterations are lost.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2510
// FORMAT: 1

module {
  func.func @case_2510(%A: memref<2xi32>) {
    scf.forall (%i, %j, %k, %l) in (1, 1, 1, 2) {
      %c0_i32 = arith.constant 0 : i32
      memref.store %c0_i32, %A[%l] : memref<2xi32>
    } {mapping = [#gpu.block<linear_dim_2>, #gpu.block<linear_dim_0>, #gpu.block<linear_dim_1>, #gpu.block<linear_dim_3>]}
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_2510"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.gpu.map_forall_to_blocks"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match ops{["func.func"]} in %function : (!transform.any_op) -> !transform.any_op
        %launch = transform.gpu.map_forall_to_blocks %target generate_gpu_launch : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_2510(%input_0) : (memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %load = memref.load %input_0[%i] : memref<2xi32>
      vector.print %load : i32
    }
    return
  }
}
