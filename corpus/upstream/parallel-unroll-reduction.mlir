// RUN: mlir-opt-22 %s --test-parallel-loop-unrolling=unroll-factors=3
// VERDICT: wrong-result
// DETAIL: result 0 is 4 in the source and 2 in the target
// PASS: test-parallel-loop-unrolling
// LABEL: test pass
// EFFECT: other-value
// NEEDS: loop-results scf.parallel
// FUNCTION: case_8587
// INPUT: ([1 of 1])
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 8587
// FORMAT: 1

module {
  func.func @case_8587(%arg0: memref<1xi32>) -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %0 = scf.parallel (%arg1) = (%c0) to (%c3) step (%c1) init (%c1_i32) -> (i32) {
      memref.store %c1_i32, %arg0[%c0] : memref<1xi32>
      scf.reduce(%c1_i32 : i32) {
      ^bb0(%arg2: i32, %arg3: i32):
        %1 = arith.addi %arg2, %arg3 : i32
        scf.reduce.return %1 : i32
      }
    }
    return %0 : i32
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    %1 = func.call @case_8587(%0) : (memref<1xi32>) -> i32
    vector.print %1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %2 step %c1 {
      %3 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %3 : i32
    }
    return
  }
}
