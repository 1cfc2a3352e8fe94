// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[1] is 1 in the source and 0 in the target
// WHY: the source last writes %A[1] with memref.store at line 6 of @case_1 (block.x = 0, thread.x = 0, %i = 0); the target last writes it with memref.store at line 18 of @case_1 (block.x = 0, block.y = 0, thread.x = 0)
// WHY: the target's memref.store at line 18 of @case_1 (block.x = 0, block.y = 0, thread.x = 0) writes 0 to %A[1], where the source writes 1
// PASS: transform.gpu.map_forall_to_blocks
// LABEL: trusts its caller
// EFFECT: other-value
// NEEDS: gpu.block_dim gpu.launch scf.forall
// FUNCTION: case_1
// INPUT: %A: memref<2xindex> = [1, 2]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The launch has one thread in a block, and the target stores the constant 0.
// ABOUT: `gpu.block_dim` becomes 0 along a dimension with one iteration.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 5, case 1
// FORMAT: 1

module {
  func.func @case_1(%A: memref<2xindex>) {
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%grid_x = %c1, %grid_y = %c1, %grid_z = %c1) threads(%tx, %ty, %tz) in (%block_x = %c1, %block_y = %c1, %block_z = %c1) {
      scf.forall (%i) in (1) {
        %block_dim = gpu.block_dim x
        memref.store %block_dim, %A[%c1] : memref<2xindex>
      } {mapping = [#gpu.block<x>]}
      gpu.terminator
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_1"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.gpu.map_forall_to_blocks"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match ops{["gpu.launch"]} in %function : (!transform.any_op) -> !transform.any_op
        %launch = transform.gpu.map_forall_to_blocks %target grid_dims = [3, 3, 1] : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<2xindex> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xindex>
    func.call @case_1(%input_0) : (memref<2xindex>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %load = memref.load %input_0[%i] : memref<2xindex>
      vector.print %load : index
    }
    return
  }
}
