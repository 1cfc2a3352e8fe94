// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: invalid-ir
// DETAIL: 'affine.delinearize_index' op no basis element may be statically non-positive
// PASS: affine-loop-coalescing
// CAUSE: 'affine.delinearize_index' op no basis element may be statically non-positive
// NEEDS: empty-loop
// FUNCTION: case_1025
// INPUT: ([1 of 1])
// ABOUT: An empty loop gives `affine.delinearize_index` a basis that is not positive.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1025
// FORMAT: 1

module {
  func.func @case_1025(%arg0: memref<1xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %arg1 = %c0 to %c0 step %c1 {
      scf.for %arg2 = %c0 to %c0 step %c1 {
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %arg0[%c0] : memref<1xi32>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    func.call @case_1025(%0) : (memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %2 : i32
    }
    return
  }
}
