// RUN: mlir-opt-22 %s --convert-parallel-loops-to-gpu
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a launch size of 0 is below 1; gpu.launch
// PASS: convert-parallel-loops-to-gpu
// CAUSE: BadLaunchSize
// NEEDS: empty-loop scf.parallel
// FUNCTION: case_17000
// INPUT: ([ of 1.0])
// READING: empty-launch
// ABOUT: An empty loop becomes a launch of size 0.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 17000
// FORMAT: 1

module {
  func.func @case_17000(%arg0: memref<f32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%arg1) = (%c0) to (%c0) step (%c1) {
      %0 = arith.constant 0.0 : f32
      memref.store %0, %arg0[] : memref<f32>
    } {mapping = [#gpu.loop_dim_map<processor = block_y, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
    return
  }
  memref.global "private" @input_0 : memref<f32> = dense<1.0>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<f32>
    func.call @case_17000(%0) : (memref<f32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = memref.load %0[] : memref<f32>
    %c-1_i32 = arith.constant -1 : i32
    %2 = arith.cmpf uno, %1, %1 : f32
    %3 = arith.bitcast %1 : f32 to i32
    %4 = arith.select %2, %c-1_i32, %3 : i32
    vector.print %4 : i32
    return
  }
}
