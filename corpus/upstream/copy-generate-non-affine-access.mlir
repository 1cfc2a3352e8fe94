// RUN: mlir-opt-22 %s '--affine-data-copy-generate=generate-dma=false fast-mem-space=0'
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 2.0 in the source and 1.0 in the target
// WHY: its last write is affine.store at %arg1 = 0 in the source, and affine.store in the target
// WHY: the source writes %arg0[0] once, and the target twice: the source has nothing like its affine.store
// PASS: affine-data-copy-generate
// EFFECT: added-iteration
// NEEDS: non-affine-access
// FUNCTION: case_2125
// INPUT: ([2])
// NATIVE: confirms
// NATIVE-SOURCE: 4611686018427387904 4611686018427387904
// NATIVE-TARGET: 4607182418800017408 4611686018427387904
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A `memref.load` stops the rewrite of the accesses, but the copies stay.
// IN: 19, 22
// KNOWN: set, #217538
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2125
// FORMAT: 1

module {
  func.func @case_2125(%arg0: memref<2xf64>) {
    %c1 = arith.constant 1 : index
    affine.for %arg1 = 0 to 1 {
      %0 = memref.load %arg0[%c1] : memref<2xf64>
      affine.store %0, %arg0[0] : memref<2xf64>
      %1 = affine.load %arg0[0] : memref<2xf64>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xf64> = dense<[1.0, 2.0]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xf64>
    func.call @case_2125(%0) : (memref<2xf64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xf64>
      %c-1_i64 = arith.constant -1 : i64
      %2 = arith.cmpf uno, %1, %1 : f64
      %3 = arith.bitcast %1 : f64 to i64
      %4 = arith.select %2, %c-1_i64, %3 : i64
      vector.print %4 : i64
    }
    return
  }
}
