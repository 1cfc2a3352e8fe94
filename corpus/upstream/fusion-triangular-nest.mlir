// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: invalid-ir
// DETAIL: operand #0 does not dominate this use
// PASS: affine-loop-fusion
// CAUSE: operand _ does not dominate this use
// NEEDS: empty-loop triangular-bound
// FUNCTION: case_114
// INPUT: ([2])
// ABOUT: Sinking sequential loops permutes a triangular nest.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 114
// FORMAT: 1

module {
  func.func @case_114(%arg0: memref<2xi32>) {
    affine.for %arg1 = 0 to 3 {
      affine.for %arg2 = 0 to affine_map<(d0) -> (d0)>(%arg1) {
        %c0_i32 = arith.constant 0 : i32
        affine.store %c0_i32, %arg0[%arg2] : memref<2xi32>
      }
    }
    affine.for %arg3 = 0 to 0 {
      %0 = arith.constant 0 : i32
      affine.store %0, %arg0[0] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_114(%0) : (memref<2xi32>) -> ()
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
