// RUN: mlir-opt-22 %s '--scf-parallel-loop-tiling=parallel-loop-tile-sizes=2 no-min-max-bounds=true'
// VERDICT: wrong-result
// DETAIL: element [] of argument 0 is 0 in the source and 1 in the target
// WHY: its last write is memref.store at %arg1 = -1 in the source, and none in the target
// WHY: the source writes %arg0[] once, and the target not at all: it lacks the source's memref.store at %arg1 = -1
// PASS: scf-parallel-loop-tiling
// EFFECT: lost-iteration
// NEEDS: negative-bound scf.parallel {no-min-max-bounds}
// FUNCTION: case_14
// INPUT: ([ of 1])
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The guard of a tile compares unsigned.
// IN: 19, 22
// KNOWN: set, #223233
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 14
// FORMAT: 1

module {
  func.func @case_14(%arg0: memref<i32>) {
    %c1 = arith.constant 1 : index
    %c-1 = arith.constant -1 : index
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    scf.parallel (%arg1) = (%c-1) to (%c0) step (%c1) {
      memref.store %c0_i32, %arg0[] : memref<i32>
    }
    return
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<i32>
    func.call @case_14(%0) : (memref<i32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = memref.load %0[] : memref<i32>
    vector.print %1 : i32
    return
  }
}
