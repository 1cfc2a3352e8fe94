// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: element [3] of argument 0 is 104 in the source and 4 in the target
// WHY: its last write is affine.store at %arg2 = 3 in the source, and none in the target
// WHY: the source writes %arg0[3] once, and the target not at all: it lacks the source's affine.store at %arg2 = 3
// PASS: affine-loop-fusion
// EFFECT: lost-iteration
// NEEDS: nothing
// FUNCTION: case_1454
// INPUT: ([4], [4])
// NATIVE: confirms
// NATIVE-SOURCE: 101 102 103 104 102 103 103 104
// NATIVE-TARGET: 101 102 103 4 102 103 103 104
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The producer is erased although its slices do not cover it.
// IN: 19, 22
// KNOWN: set, #212028
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1454
// FORMAT: 1

module {
  func.func @case_1454(%arg0: memref<4xi64>, %arg1: memref<4xi64>) {
    affine.for %arg2 = 0 to 4 {
      %0 = affine.load %arg1[%arg2] : memref<4xi64>
      affine.store %0, %arg0[%arg2] : memref<4xi64>
    }
    affine.for %arg3 = 0 to 2 {
      %1 = affine.load %arg0[%arg3 + 1] : memref<4xi64>
      affine.store %1, %arg1[%arg3] : memref<4xi64>
    }
    return
  }
  memref.global "private" @input_0 : memref<4xi64> = dense<[1, 2, 3, 4]>
  memref.global "private" @input_1 : memref<4xi64> = dense<[101, 102, 103, 104]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<4xi64>
    %1 = memref.get_global @input_1 : memref<4xi64>
    func.call @case_1454(%0, %1) : (memref<4xi64>, memref<4xi64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c4 step %c1 {
      %2 = memref.load %0[%arg0] : memref<4xi64>
      vector.print %2 : i64
    }
    %3 = arith.constant 0 : index
    %4 = arith.constant 1 : index
    %5 = arith.constant 4 : index
    scf.for %arg1 = %3 to %5 step %4 {
      %6 = memref.load %1[%arg1] : memref<4xi64>
      vector.print %6 : i64
    }
    return
  }
}
