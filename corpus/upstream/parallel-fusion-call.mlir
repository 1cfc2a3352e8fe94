// RUN: mlir-opt-22 %s --scf-parallel-loop-fusion
// VERDICT: race
// DETAIL: in the target, data race on element [0, 3] of argument 0; read by memref.load at %arg1 = 0, %arg2 = 2; write by memref.store at %arg1 = 0, %arg2 = 1
// PASS: scf-parallel-loop-fusion
// NEEDS: call-or-print scf.parallel
// FUNCTION: case_145
// INPUT: ([4x4])
// ARGUMENT: In the fused loop, one iteration reads in a callee the cell that another writes.
// ABOUT: The dependence check does not look into calls.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 145
// FORMAT: 1

module {
  func.func @case_145(%arg0: memref<4x4xi64>) {
    %c0_i64 = arith.constant 0 : i64
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.parallel (%arg1, %arg2) = (%c0, %c1) to (%c1, %c3) step (%c1, %c1) {
      %0 = func.call @case_145_0(%arg0, %c0, %c3) : (memref<4x4xi64>, index, index) -> i64
    }
    scf.parallel (%arg3, %arg4) = (%c0, %c1) to (%c1, %c3) step (%c1, %c1) {
      memref.store %c0_i64, %arg0[%c0, %c3] : memref<4x4xi64>
    }
    return
  }
  func.func private @case_145_0(%arg0: memref<4x4xi64>, %arg1: index, %arg2: index) -> i64 {
    %0 = memref.load %arg0[%arg1, %arg2] : memref<4x4xi64>
    return %0 : i64
  }
  memref.global "private" @input_0 : memref<4x4xi64> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<4x4xi64>
    func.call @case_145(%0) : (memref<4x4xi64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %1 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c4 step %c1 {
      scf.for %arg1 = %c0 to %1 step %c1 {
        %2 = memref.load %0[%arg0, %arg1] : memref<4x4xi64>
        vector.print %2 : i64
      }
    }
    return
  }
}
