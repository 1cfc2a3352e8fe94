// RUN: mlir-opt-22 %s --test-loop-unrolling=unroll-factor=2
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 1 in the source and 0 in the target
// WHY: its last write is none in the source, and memref.store at %arg3 = -2 in the target
// WHY: the source writes %arg0[0] not at all, and the target once: the source has nothing like its memref.store at %arg3 = -2
// PASS: test-loop-unrolling
// LABEL: test pass
// EFFECT: added-iteration
// NEEDS: step symbolic-bound
// FUNCTION: case_8312
// INPUT: ([1 of 1], 0)
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: With a run-time upper bound below the lower, the epilogue runs.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 8312
// FORMAT: 1

module {
  func.func @case_8312(%arg0: memref<1xi32>, %arg1: index) {
    %c0_i32 = arith.constant 0 : i32
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    scf.for %arg2 = %c2 to %arg1 step %c2 {
      memref.store %c0_i32, %arg0[%c0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    %c0 = arith.constant 0 : index
    func.call @case_8312(%0, %c0) : (memref<1xi32>, index) -> ()
    %1 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    scf.for %arg0 = %1 to %2 step %c1 {
      %3 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %3 : i32
    }
    return
  }
}
