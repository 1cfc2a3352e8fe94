// RUN: mlir-opt-22 %s --affine-pipeline-data-transfer
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: no DMA is in flight on this tag, so the wait never ends; affine.dma_wait at line 12 of @case_2847
// PASS: affine-pipeline-data-transfer
// CAUSE: BrokenPromise
// NEEDS: empty-loop non-affine-access
// FUNCTION: case_2847
// INPUT: %A: memref<1x1xi32> = [[1]], %B: memref<1xi32> = [101], %C: memref<1xi32, 1> = [27]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target waits for a DMA that nothing has started.
// ABOUT: The epilogue's wait is emitted for a loop with no iteration.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2847
// FORMAT: 1

module {
  func.func @case_2847(%A: memref<1x1xi32>, %B: memref<1xi32>, %C: memref<1xi32, 1>) {
    %c0 = arith.constant 0 : index
    affine.for %i = 0 to 0 {
      affine.dma_start %A[%c0 - 1, %c0], %C[0], %B[0], %c0 : memref<1x1xi32>, memref<1xi32, 1>, memref<1xi32>
      affine.dma_wait %B[0], %c0 : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1x1xi32> = dense<1>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  memref.global "private" @input_2 : memref<1xi32> = dense<27>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xi32>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    %input_2 = memref.get_global @input_2 : memref<1xi32>
    %alloc = memref.alloc() : memref<1xi32, 1>
    %reinterpret_cast = memref.reinterpret_cast %alloc to offset : [0], sizes : [1], strides : [1] : memref<1xi32, 1> to memref<1xi32, strided<[1]>, 1>
    memref.copy %input_2, %reinterpret_cast : memref<1xi32> to memref<1xi32, strided<[1]>, 1>
    %cast = memref.cast %reinterpret_cast : memref<1xi32, strided<[1]>, 1> to memref<1xi32, 1>
    func.call @case_2847(%input_0, %input_1, %cast) : (memref<1x1xi32>, memref<1xi32>, memref<1xi32, 1>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x1xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_4 = arith.constant 1 : index
    %c1_5 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_5 step %c1_4 {
      %load_2 = memref.load %input_1[%i] : memref<1xi32>
      vector.print %load_2 : i32
    }
    %c0_3 = arith.constant 0 : index
    %c1_6 = arith.constant 1 : index
    %c1_7 = arith.constant 1 : index
    scf.for %i = %c0_3 to %c1_7 step %c1_6 {
      %load_3 = memref.load %cast[%i] : memref<1xi32, 1>
      vector.print %load_3 : i32
    }
    return
  }
}
