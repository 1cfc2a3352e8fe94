// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: crash
// DETAIL: the tool died with signal 11 in mlir::affine::FlatAffineValueConstraints::addAffineForOpDomain
// PASS: affine-loop-fusion
// CAUSE: signal 11 in mlir::affine::FlatAffineValueConstraints::addAffineForOpDomain
// NEEDS: affine.parallel
// FUNCTION: case_435
// INPUT: ([1])
// ABOUT: The pass crashes on a nest with an `affine.parallel`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 435
// FORMAT: 1

module {
  func.func @case_435(%arg0: memref<1xf64>) {
    %0 = arith.constant 0.0 : f64
    affine.parallel (%arg1) = (0) to (1) {
      affine.for %arg2 = 0 to 1 {
        affine.store %0, %arg0[0] : memref<1xf64>
      }
      affine.for %arg3 = 0 to 1 {
        %1 = affine.load %arg0[0] : memref<1xf64>
        affine.store %1, %arg0[0] : memref<1xf64>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<1xf64> = dense<1.0>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xf64>
    func.call @case_435(%0) : (memref<1xf64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xf64>
      %c-1_i64 = arith.constant -1 : i64
      %3 = arith.cmpf uno, %2, %2 : f64
      %4 = arith.bitcast %2 : f64 to i64
      %5 = arith.select %3, %c-1_i64, %4 : i64
      vector.print %5 : i64
    }
    return
  }
}
