// RUN: mlir-opt-22 %s --affine-parallelize
// VERDICT: race
// DETAIL: in the target, data race on element [0] of argument 0; read by affine.load at %arg1 = 1; write by affine.store at %arg1 = 0
// PASS: affine-parallelize
// NEEDS: alias
// FUNCTION: case_2276
// INPUT: ([2])
// READING: alias-in-affine
// ABOUT: Affine dependence analysis does not see a dependence through a cast of the buffer. Fusion, copy generation and hoisting share it.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2276
// FORMAT: 1

module {
  func.func @case_2276(%arg0: memref<2xi32>) {
    %0 = memref.cast %arg0 : memref<2xi32> to memref<?xi32>
    affine.for %arg1 = 0 to 2 {
      %1 = affine.load %0[0] : memref<?xi32>
      affine.store %1, %arg0[%arg1] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_2276(%0) : (memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %1 = memref.load %0[%arg0] : memref<2xi32>
      vector.print %1 : i32
    }
    return
  }
}
