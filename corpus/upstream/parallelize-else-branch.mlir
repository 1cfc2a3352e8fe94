// RUN: mlir-opt-22 %s --affine-parallelize
// VERDICT: race
// DETAIL: in the target, data race on element [] of argument 0; read by affine.load at %arg1 = 1; write by affine.store at %arg1 = 0
// PASS: affine-parallelize
// NEEDS: branch
// FUNCTION: case_2480
// INPUT: ([ of 1])
// ARGUMENT: Both iterations of the `affine.parallel` read and write one cell.
// ABOUT: The `else` block is analysed under the condition of the `then` block.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2480
// FORMAT: 1

module {
  func.func @case_2480(%arg0: memref<i32>) {
    affine.for %arg1 = 0 to 2 {
      affine.if affine_set<() : (1 == 0)>() {
      } else {
        %0 = affine.load %arg0[] : memref<i32>
        affine.store %0, %arg0[] : memref<i32>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<i32>
    func.call @case_2480(%0) : (memref<i32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = memref.load %0[] : memref<i32>
    vector.print %1 : i32
    return
  }
}
