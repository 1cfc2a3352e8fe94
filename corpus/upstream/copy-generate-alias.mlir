// RUN: mlir-opt-22 %s '--affine-data-copy-generate=generate-dma=false fast-mem-space=0'
// VERDICT: wrong-result
// DETAIL: element [1] of argument 0 is 0 in the source and 1 in the target
// WHY: its last write is affine.store in the source, and affine.store in the target
// PASS: affine-data-copy-generate
// EFFECT: other-value
// NEEDS: alias
// FUNCTION: case_2037
// INPUT: ([2])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2037
// FORMAT: 1

module {
  func.func @case_2037(%arg0: memref<2xindex>) {
    %c0 = arith.constant 0 : index
    %0 = memref.cast %arg0 : memref<2xindex> to memref<?xindex>
    %c1 = arith.constant 1 : index
    affine.store %c1, %arg0[1] : memref<2xindex>
    affine.store %c0, %0[1] : memref<?xindex>
    return
  }
  memref.global "private" @input_0 : memref<2xindex> = dense<[1, 2]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xindex>
    func.call @case_2037(%0) : (memref<2xindex>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xindex>
      vector.print %1 : index
    }
    return
  }
}
