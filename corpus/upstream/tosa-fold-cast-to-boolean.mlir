// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 1 in the source and 0 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: tosa.cast tosa.const
// FUNCTION: case_341
// FOLDER: tosa.cast
// ARGUMENT: Native code gives false for 7.0.
// ABOUT: A float constant is converted to `i1`, and not compared with zero.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 341
// FORMAT: 1

module {
  func.func @case_341() -> tensor<1xi1> {
    %0 = "tosa.const"() <{values = dense<7.0> : tensor<1xf32>}> : () -> tensor<1xf32>
    %1 = tosa.cast %0 : (tensor<1xf32>) -> tensor<1xi1>
    return %1 : tensor<1xi1>
  }
  func.func @main() {
    %0 = func.call @case_341() : () -> tensor<1xi1>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = tensor.extract %0[%arg0] : tensor<1xi1>
      vector.print %2 : i1
    }
    return
  }
}
