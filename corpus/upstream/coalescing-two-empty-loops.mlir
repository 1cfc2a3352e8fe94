// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: an affine divisor or basis of -1 is not positive; affine.delinearize_index at %arg2 = 0
// PASS: affine-loop-coalescing
// CAUSE: NonPositiveDivisor
// NEEDS: symbolic-bound
// FUNCTION: case_1021
// INPUT: (0, [ of 101])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1021
// FORMAT: 1

module {
  func.func @case_1021(%arg0: index, %arg1: memref<index>) {
    %c1 = arith.constant 1 : index
    scf.for %arg2 = %c1 to %arg0 step %c1 {
      scf.for %arg3 = %c1 to %arg0 step %c1 {
        memref.store %c1, %arg1[] : memref<index>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<index> = dense<101>
  func.func @main() {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input_0 : memref<index>
    func.call @case_1021(%c0, %0) : (index, memref<index>) -> ()
    %1 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = memref.load %0[] : memref<index>
    vector.print %2 : index
    return
  }
}
