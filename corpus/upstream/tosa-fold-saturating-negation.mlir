// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is -32767 in the source and -32768 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: tosa.negate
// FUNCTION: case_2475
// INPUT: %arg0: tensor<1x1xi16> = [[-32768]]
// FOLDER: tosa.negate
// ARGUMENT: The specification takes -32768 to 32767, and that to -32767.
// ABOUT: Two negations cancel, although the first saturates.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2475
// FORMAT: 1

module {
  func.func @case_2475(%arg0: tensor<1x1xi16>) -> tensor<1x1xi16> {
    %0 = arith.constant dense<0> : tensor<1xi16>
    %1 = tosa.negate %arg0, %0, %0 : (tensor<1x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x1xi16>
    %2 = tosa.negate %1, %0, %0 : (tensor<1x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x1xi16>
    return %2 : tensor<1x1xi16>
  }
  func.func @main() {
    %0 = arith.constant dense<-32768> : tensor<1x1xi16>
    %1 = func.call @case_2475(%0) : (tensor<1x1xi16>) -> tensor<1x1xi16>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    %3 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %2 step %c1 {
      scf.for %arg1 = %c0 to %3 step %c1 {
        %4 = tensor.extract %1[%arg0, %arg1] : tensor<1x1xi16>
        vector.print %4 : i16
      }
    }
    return
  }
}
