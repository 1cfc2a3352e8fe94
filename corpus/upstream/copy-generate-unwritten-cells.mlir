// RUN: mlir-opt-22 %s '--affine-data-copy-generate=generate-dma=false fast-mem-space=0'
// VERDICT: new-ub
// DETAIL: element [1] of argument 0 is 2 in the source and uninitialised in the target
// WHY: its last write is none in the source, and affine.store at %arg2 = 1 in the target
// WHY: the source writes %arg0[1] not at all, and the target once: the source has nothing like its affine.store at %arg2 = 1
// PASS: affine-data-copy-generate
// CAUSE: Poison
// EFFECT: added-iteration
// NEEDS: nothing
// FUNCTION: case_2015
// INPUT: ([3])
// NATIVE: confirms
// NATIVE-SOURCE: 0 2 0
// NATIVE-TARGET: 0 0 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A region that is only written is copied out whole without being copied in.
// IN: 19, 22
// KNOWN: set, #54994
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2015
// FORMAT: 1

module {
  func.func @case_2015(%arg0: memref<3xi64>) {
    affine.for %arg1 = 0 to 2 {
      %c0_i64 = arith.constant 0 : i64
      affine.store %c0_i64, %arg0[%arg1 * 2] : memref<3xi64>
    }
    return
  }
  memref.global "private" @input_0 : memref<3xi64> = dense<[1, 2, 3]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<3xi64>
    func.call @case_2015(%0) : (memref<3xi64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      %1 = memref.load %0[%arg0] : memref<3xi64>
      vector.print %1 : i64
    }
    return
  }
}
