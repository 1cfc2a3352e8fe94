// RUN: mlir-opt-22 %s --optimize-allocation-liveness
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: element [0, 0] of %alloc (line 3 of @case_143911) is touched while a DMA is in flight; memref.dealloc at line 7 of @case_143911
// PASS: optimize-allocation-liveness
// CAUSE: DmaInFlight
// NEEDS: local-buffer memref.dma_start memref.dma_wait
// FUNCTION: case_143911
// INPUT: %A: memref<1x1xindex> = [[1]], %B: memref<1xi32> = [101], %C: memref<1xi32> = [201], %D: memref<1xi32> = [301]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The DMA may read its source until the wait.
// ABOUT: A buffer is freed after the start of a DMA that reads it, and before the wait.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 143911
// FORMAT: 1

module {
  func.func @case_143911(%A: memref<1x1xindex>, %B: memref<1xi32>, %C: memref<1xi32>, %D: memref<1xi32>) {
    %c1 = arith.constant 1 : index
    %alloc = memref.alloc(%c1) : memref<?x6xi32>
    %c0 = arith.constant 0 : index
    %alloc_2 = memref.alloc() : memref<1xi32, 1>
    memref.dma_start %alloc[%c0, %c0], %alloc_2[%c0], %c1, %B[%c0] : memref<?x6xi32>, memref<1xi32, 1>, memref<1xi32>
    memref.dma_wait %B[%c0], %c1 : memref<1xi32>
    memref.dma_start %A[%c0, %c0], %C[%c0], %c0, %D[%c0] : memref<1x1xindex>, memref<1xi32>, memref<1xi32>
    memref.dma_wait %D[%c0], %c0 : memref<1xi32>
    memref.dealloc %alloc : memref<?x6xi32>
    return
  }
  memref.global "private" @input_0 : memref<1x1xindex> = dense<1>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  memref.global "private" @input_2 : memref<1xi32> = dense<201>
  memref.global "private" @input_3 : memref<1xi32> = dense<301>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xindex>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    %input_2 = memref.get_global @input_2 : memref<1xi32>
    %input_3 = memref.get_global @input_3 : memref<1xi32>
    func.call @case_143911(%input_0, %input_1, %input_2, %input_3) : (memref<1x1xindex>, memref<1xi32>, memref<1xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x1xindex>
        vector.print %load : index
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
      %load_3 = memref.load %input_2[%i] : memref<1xi32>
      vector.print %load_3 : i32
    }
    %c0_4 = arith.constant 0 : index
    %c1_8 = arith.constant 1 : index
    %c1_9 = arith.constant 1 : index
    scf.for %i = %c0_4 to %c1_9 step %c1_8 {
      %load_4 = memref.load %input_3[%i] : memref<1xi32>
      vector.print %load_4 : i32
    }
    return
  }
}
