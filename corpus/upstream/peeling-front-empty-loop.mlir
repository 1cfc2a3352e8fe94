// RUN: mlir-opt-22 %s --scf-for-loop-peeling=peel-front
// VERDICT: wrong-result
// DETAIL: element [0] of argument 1 is 101 in the source and 0 in the target
// WHY: its last write is none in the source, and memref.store at %arg2 = 0 in the target
// WHY: the source writes %arg1[0] not at all, and the target once: the source has nothing like its memref.store at %arg2 = 0
// PASS: scf-for-loop-peeling
// EFFECT: added-iteration
// NEEDS: symbolic-bound {peel-front}
// FUNCTION: case_7
// INPUT: (0, [1 of 101])
// PATTERN: (anonymous namespace)::ForLoopPeelingPattern on scf.for
// NATIVE: confirms
// NATIVE-SOURCE: 101
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The first iteration is split off without a guard.
// IN: 19, 22
// KNOWN: set, #223232
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 7
// FORMAT: 1

module {
  func.func @case_7(%arg0: index, %arg1: memref<1xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %arg2 = %c0 to %arg0 step %c1 {
      %c0_i32 = arith.constant 0 : i32
      memref.store %c0_i32, %arg1[%c0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<101>
  func.func @main() {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input_0 : memref<1xi32>
    func.call @case_7(%c0, %0) : (index, memref<1xi32>) -> ()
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
