// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=5
// VERDICT: wrong-result
// DETAIL: result 0 is 7 in the source and 5 in the target
// WHY: the source reads %arg0[6] once, and the target not at all: it lacks the source's memref.load
// PASS: arith-int-range-narrowing
// EFFECT: lost-iteration
// NEEDS: arith.remui
// FUNCTION: case_13576
// INPUT: ([7])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13576
// FORMAT: 1

module {
  func.func @case_13576(%arg0: memref<7xi32>) -> i32 {
    %c-1_i8 = arith.constant -1 : i8
    %c9 = arith.constant 9 : index
    %0 = arith.index_cast %c-1_i8 : i8 to index
    %1 = arith.remui %0, %c9 : index
    %2 = memref.load %arg0[%1] : memref<7xi32>
    return %2 : i32
  }
  memref.global "private" @input_0 : memref<7xi32> = dense<[1, 2, 3, 4, 5, 6, 7]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<7xi32>
    %1 = func.call @case_13576(%0) : (memref<7xi32>) -> i32
    vector.print %1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    scf.for %arg0 = %c0 to %c7 step %c1 {
      %2 = memref.load %0[%arg0] : memref<7xi32>
      vector.print %2 : i32
    }
    return
  }
}
