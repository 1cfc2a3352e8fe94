// RUN: mlir-opt-22 %s --affine-pipeline-data-transfer
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: element [3, 1] of %A is touched while a DMA is in flight; affine.store at line 21 of @case_2883 (%i = 1)
// PASS: affine-pipeline-data-transfer
// CAUSE: DmaInFlight
// NEEDS: non-affine-access
// FUNCTION: case_2883
// INPUT: %A: memref<12x15xi32> = 12x15 elements, %B: memref<1xi32> = [27], %C: memref<1xi32> = [37], %D: memref<1xi32, 1> = [47], %E: memref<2xi32, 1> = [57, 58]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The source's DMA reads the cell after the store. The target's is still in flight during it.
// ABOUT: A DMA is started one iteration early, before a store to its source.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2883
// FORMAT: 1

module {
  func.func @case_2883(%A: memref<12x15xi32>, %B: memref<1xi32>, %C: memref<1xi32>, %D: memref<1xi32, 1>, %E: memref<2xi32, 1>) {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    affine.for %i = 0 to 9 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %A[3, 1] : memref<12x15xi32>
      affine.dma_start %A[%c1 + 2, %c1], %D[0], %B[0], %c1 : memref<12x15xi32>, memref<1xi32, 1>, memref<1xi32>
      affine.dma_wait %B[0], %c1 : memref<1xi32>
      affine.dma_start %A[%c1 + 2, %c1], %E[0], %C[0], %c2 : memref<12x15xi32>, memref<2xi32, 1>, memref<1xi32>
      affine.dma_wait %C[0], %c2 : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<12x15xi32> = dense<[[-33, -105, -17, -89, -353, 350, 32, 174, 260, 158, 352, 494, 364, 398, 160], [382, 388, 206, 480, 190, 60, 99, 443, 327, 159, 419, 251, 431, 263, 147], [59, 23, 287, 467, 379, 47, 471, 200, 394, 428, 218, 8, 498, 20, 322], [248, 10, 124, 346, 56, 34, 148, 18, -461, -293, -285, -117, -405, -397, -389], [-221, -509, -421, -493, -245, -21, -445, -5, -429, 50, 244, 386, 472, 506, 348], [490, 280, 98, 372, 82, 168, 122, 396, 106, 488, 311, 143, 27, 371, 255], [247, 347, 179, 359, 271, 155, 67, 383, 295, 475, 387, 412, 94, 128, 430], [356, 414, 448, 238, 460, 142, 256, 126, 484, 462, 64, 446, -1, -505, -497], [-329, -321, -313, -305, -137, -129, -41, -113, -25, -449, -361, -433, -345, 102, 456], [86, 172, 422, 264, 406, 276, 230, 504, 214, 380, 38, 312, 22, 404, 363], [355, 239, 71, 171, 163, 343, 175, 491, 403, 367, 279, 299, 211, 391, 303], [464, 306, 340, 130, 272, 250, 444, 234, 80, 354, 468, 338, 400, 378, 492]]>
  memref.global "private" @input_1 : memref<1xi32> = dense<27>
  memref.global "private" @input_2 : memref<1xi32> = dense<37>
  memref.global "private" @input_3 : memref<1xi32> = dense<47>
  memref.global "private" @input_4 : memref<2xi32> = dense<[57, 58]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<12x15xi32>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    %input_2 = memref.get_global @input_2 : memref<1xi32>
    %input_3 = memref.get_global @input_3 : memref<1xi32>
    %alloc = memref.alloc() : memref<1xi32, 1>
    %reinterpret_cast = memref.reinterpret_cast %alloc to offset : [0], sizes : [1], strides : [1] : memref<1xi32, 1> to memref<1xi32, strided<[1]>, 1>
    memref.copy %input_3, %reinterpret_cast : memref<1xi32> to memref<1xi32, strided<[1]>, 1>
    %cast = memref.cast %reinterpret_cast : memref<1xi32, strided<[1]>, 1> to memref<1xi32, 1>
    %input_4 = memref.get_global @input_4 : memref<2xi32>
    %alloc_2 = memref.alloc() : memref<2xi32, 1>
    %reinterpret_cast_2 = memref.reinterpret_cast %alloc_2 to offset : [0], sizes : [2], strides : [1] : memref<2xi32, 1> to memref<2xi32, strided<[1]>, 1>
    memref.copy %input_4, %reinterpret_cast_2 : memref<2xi32> to memref<2xi32, strided<[1]>, 1>
    %cast_2 = memref.cast %reinterpret_cast_2 : memref<2xi32, strided<[1]>, 1> to memref<2xi32, 1>
    func.call @case_2883(%input_0, %input_1, %input_2, %cast, %cast_2) : (memref<12x15xi32>, memref<1xi32>, memref<1xi32>, memref<1xi32, 1>, memref<2xi32, 1>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c12 = arith.constant 12 : index
    %c15 = arith.constant 15 : index
    scf.for %i = %c0 to %c12 step %c1 {
      scf.for %j = %c0 to %c15 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<12x15xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_3 step %c1_2 {
      %load_2 = memref.load %input_1[%i] : memref<1xi32>
      vector.print %load_2 : i32
    }
    %c0_3 = arith.constant 0 : index
    %c1_4 = arith.constant 1 : index
    %c1_5 = arith.constant 1 : index
    scf.for %i = %c0_3 to %c1_5 step %c1_4 {
      %load_3 = memref.load %input_2[%i] : memref<1xi32>
      vector.print %load_3 : i32
    }
    %c0_4 = arith.constant 0 : index
    %c1_6 = arith.constant 1 : index
    %c1_7 = arith.constant 1 : index
    scf.for %i = %c0_4 to %c1_7 step %c1_6 {
      %load_4 = memref.load %cast[%i] : memref<1xi32, 1>
      vector.print %load_4 : i32
    }
    %c0_5 = arith.constant 0 : index
    %c1_8 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0_5 to %c2 step %c1_8 {
      %load_5 = memref.load %cast_2[%i] : memref<2xi32, 1>
      vector.print %load_5 : i32
    }
    return
  }
}
