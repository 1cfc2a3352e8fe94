// RUN: mlir-opt-22 %s --test-scf-parallel-loop-collapsing=collapsed-indices-0=0,1
// VERDICT: wrong-result
// DETAIL: %A[] is 1 in the source and 0 in the target
// WHY: the source never writes %A[], and the target writes it once: the target adds memref.store at line 17 of @case_7803 (%i = 0)
// PASS: test-scf-parallel-loop-collapsing
// LABEL: test pass
// EFFECT: added-iteration
// NEEDS: empty-loop scf.parallel
// FUNCTION: case_7803
// INPUT: %A: memref<i32> = 1
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Two negative trip counts have a positive product.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 7803
// FORMAT: 1

module {
  func.func @case_7803(%A: memref<i32>) {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i, %j) = (%c2, %c2) to (%c1, %c1) step (%c1, %c1) {
      %c0_i32 = arith.constant 0 : i32
      memref.store %c0_i32, %A[] : memref<i32>
    }
    return
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<i32>
    func.call @case_7803(%input_0) : (memref<i32>) -> ()
    %load = memref.load %input_0[] : memref<i32>
    vector.print %load : i32
    return
  }
}
