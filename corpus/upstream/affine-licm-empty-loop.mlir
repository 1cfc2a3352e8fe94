// RUN: mlir-opt-22 %s --affine-loop-invariant-code-motion
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 1 in the source and 0 in the target
// WHY: its last write is none in the source, and affine.store in the target
// WHY: the source writes %arg0[0] not at all, and the target once: the source has nothing like its affine.store
// PASS: affine-loop-invariant-code-motion
// EFFECT: added-iteration
// NEEDS: empty-loop
// FUNCTION: case_1507
// INPUT: ([1 of 1])
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A store is hoisted out of a loop with no iteration.
// IN: 19, 22
// KNOWN: #128273
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1507
// FORMAT: 1

module {
  func.func @case_1507(%arg0: memref<1xi32>) {
    affine.for %arg1 = 0 to 0 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    func.call @case_1507(%0) : (memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %2 : i32
    }
    return
  }
}
