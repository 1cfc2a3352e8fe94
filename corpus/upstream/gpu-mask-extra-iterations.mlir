// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %A[1] is 2 in the source and 0 in the target
// WHY: the source never writes %A[1], and the target writes it once: the target adds memref.store at line 37 of @case_2710 (block.x = 0, thread.x = 1, thread.z = 0)
// PASS: transform.gpu.map_nested_forall_to_threads
// LABEL: trusts its caller
// EFFECT: added-iteration
// NEEDS: scf.forall
// FUNCTION: case_2710
// INPUT: %A: memref<22xi32> = 22 elements
// NATIVE: cannot-run
// NATIVE-SOURCE: 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The loop has one iteration, and the target also writes the cell of a second.
// ABOUT: A mask with more bits set than there are iterations runs extra iterations.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2710
// FORMAT: 1

module {
  func.func @case_2710(%A: memref<22xi32>) {
    scf.forall (%i) in (1) {
      scf.forall (%j) in (1) {
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %A[%j] : memref<22xi32>
      } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<4033664351>]}
    } {mapping = [#gpu.block<z>]}
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_2710"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.gpu.map_nested_forall_to_threads"} {
      ^bb0(%function: !transform.any_op):
        transform.sequence %function : !transform.any_op failures(propagate) {
        ^bb0(%unused: !transform.any_op):
          %target = transform.structured.match ops{["func.func"]} in %function : (!transform.any_op) -> !transform.any_op
          %launch = transform.gpu.map_forall_to_blocks %target generate_gpu_launch : (!transform.any_op) -> !transform.any_op
          %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [16, 1, 2] sync_after_distribute = true warp_size = 8 : (!transform.any_op) -> !transform.any_op
        }
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<22xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<22xi32>
    func.call @case_2710(%input_0) : (memref<22xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c22 = arith.constant 22 : index
    scf.for %i = %c0 to %c22 step %c1 {
      %load = memref.load %input_0[%i] : memref<22xi32>
      vector.print %load : i32
    }
    return
  }
}
