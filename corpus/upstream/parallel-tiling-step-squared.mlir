// RUN: mlir-opt-22 %s '--scf-parallel-loop-tiling=parallel-loop-tile-sizes=3 no-min-max-bounds=true'
// VERDICT: wrong-result
// DETAIL: element [4] of argument 0 is 0 in the source and 5 in the target
// WHY: its last write is memref.store at %arg1 = 4 in the source, and none in the target
// WHY: the source writes %arg0[4] once, and the target not at all: it lacks the source's memref.store at %arg1 = 4
// PASS: scf-parallel-loop-tiling
// EFFECT: lost-iteration
// NEEDS: scf.parallel step {no-min-max-bounds}
// FUNCTION: case_40
// INPUT: ([5])
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 0 4 0
// NATIVE-TARGET: 1 2 0 4 5
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The guard of a tile scales by the step twice.
// IN: 19, 22
// KNOWN: set, #203693
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 40
// FORMAT: 1

module {
  func.func @case_40(%arg0: memref<5xi32>) {
    %c2 = arith.constant 2 : index
    %c5 = arith.constant 5 : index
    scf.parallel (%arg1) = (%c2) to (%c5) step (%c2) {
      %c0_i32 = arith.constant 0 : i32
      memref.store %c0_i32, %arg0[%arg1] : memref<5xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<5xi32> = dense<[1, 2, 3, 4, 5]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<5xi32>
    func.call @case_40(%0) : (memref<5xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    scf.for %arg0 = %c0 to %c5 step %c1 {
      %1 = memref.load %0[%arg0] : memref<5xi32>
      vector.print %1 : i32
    }
    return
  }
}
