// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: work items do not all reach this op together; gpu.barrier at line 40 of @case_2704 (block.x = 0, thread.x = 0, thread.y = 0)
// PASS: transform.gpu.map_nested_forall_to_threads
// LABEL: trusts its caller
// CAUSE: Divergence
// NEEDS: scf.forall
// FUNCTION: case_2704
// NATIVE: cannot-run
// NATIVE-SOURCE: (nothing)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: Only some threads of the block reach the barrier.
// ABOUT: The barrier after a lane loop is placed under the predicate of the enclosing warp loop.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2704
// FORMAT: 1

module {
  func.func @case_2704() {
    scf.forall (%i) in (1) {
      scf.forall (%j) in (1) {
        scf.forall (%k) in (1) {
        } {mapping = [#gpu.lane<linear_dim_0>]}
      } {mapping = [#gpu.warp<linear_dim_0>]}
    } {mapping = [#gpu.block<linear_dim_0>]}
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_2704"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.gpu.map_nested_forall_to_threads"} {
      ^bb0(%function: !transform.any_op):
        transform.sequence %function : !transform.any_op failures(propagate) {
        ^bb0(%unused: !transform.any_op):
          %target = transform.structured.match ops{["func.func"]} in %function : (!transform.any_op) -> !transform.any_op
          %launch = transform.gpu.map_forall_to_blocks %target generate_gpu_launch grid_dims = [3, 1, 1] : (!transform.any_op) -> !transform.any_op
          %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [64, 2, 1] sync_after_distribute = true warp_size = 32 : (!transform.any_op) -> !transform.any_op
        }
      }
      transform.yield
    }
  }
  func.func @main() {
    func.call @case_2704() : () -> ()
    return
  }
}
