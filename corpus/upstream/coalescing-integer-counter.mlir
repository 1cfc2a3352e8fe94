// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: invalid-ir
// DETAIL: 'affine.apply' op operand #0 must be variadic of index, but got 'i8'
// PASS: affine-loop-coalescing
// CAUSE: 'affine.apply' op operand _ must be variadic of index, but got _
// NEEDS: integer-counter symbolic-bound
// FUNCTION: case_1006
// INPUT: (0, 0, [ of 201])
// ABOUT: Counters that are not of type `index` are mixed with ones that are.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1006
// FORMAT: 1

module {
  func.func @case_1006(%arg0: index, %arg1: i8, %arg2: memref<i32>) {
    %c1 = arith.constant 1 : index
    %c0_i8 = arith.constant 0 : i8
    %c1_i8 = arith.constant 1 : i8
    scf.for %arg3 = %arg0 to %c1 step %c1 {
      scf.for %arg4 = %c0_i8 to %arg1 step %c1_i8 : i8 {
        %c0_i32 = arith.constant 0 : i32
        memref.store %c0_i32, %arg2[] : memref<i32>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<i32> = dense<201>
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c0_i8 = arith.constant 0 : i8
    %0 = memref.get_global @input_0 : memref<i32>
    func.call @case_1006(%c0, %c0_i8, %0) : (index, i8, memref<i32>) -> ()
    %1 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = memref.load %0[] : memref<i32>
    vector.print %2 : i32
    return
  }
}
