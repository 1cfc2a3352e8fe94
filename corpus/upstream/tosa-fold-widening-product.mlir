// RUN: mlir-opt-22 %s --tosa-layerwise-constant-fold
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 5625 in the source and 249 in the target
// PASS: tosa-layerwise-constant-fold
// EFFECT: other-value
// NEEDS: tosa.const tosa.mul
// FUNCTION: case_631
// FOLDER: tosa.mul
// ARGUMENT: Native code gives 249 for the square of -75.
// ABOUT: A product of `i8` constants is not computed in the `i32` of its result.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 631
// FORMAT: 1

module {
  func.func @case_631() -> tensor<1xi32> {
    %0 = "tosa.const"() <{values = dense<-75> : tensor<1xi8>}> : () -> tensor<1xi8>
    %1 = arith.constant dense<0> : tensor<1xi8>
    %2 = tosa.mul %0, %0, %1 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
    return %2 : tensor<1xi32>
  }
  func.func @main() {
    %0 = func.call @case_631() : () -> tensor<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = tensor.extract %0[%arg0] : tensor<1xi32>
      vector.print %2 : i32
    }
    return
  }
}
