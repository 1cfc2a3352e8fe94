// RUN: mlir-opt-22 %s --tosa-layerwise-constant-fold
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 1.0 in the source and -1.0 in the target
// PASS: tosa-layerwise-constant-fold
// EFFECT: other-value
// NEEDS: tosa.cast tosa.const
// FUNCTION: case_738
// FOLDER: tosa.cast
// ARGUMENT: Native code gives -1.0.
// ABOUT: A constant `true` is read as signed when it is cast to a float.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 738
// FORMAT: 1

module {
  func.func @case_738() -> tensor<1xf32> {
    %0 = "tosa.const"() <{values = dense<true> : tensor<1xi1>}> : () -> tensor<1xi1>
    %1 = tosa.cast %0 : (tensor<1xi1>) -> tensor<1xf32>
    return %1 : tensor<1xf32>
  }
  func.func @main() {
    %0 = func.call @case_738() : () -> tensor<1xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = tensor.extract %0[%arg0] : tensor<1xf32>
      %c-1_i32 = arith.constant -1 : i32
      %3 = arith.cmpf uno, %2, %2 : f32
      %4 = arith.bitcast %2 : f32 to i32
      %5 = arith.select %3, %c-1_i32, %4 : i32
      vector.print %5 : i32
    }
    return
  }
}
