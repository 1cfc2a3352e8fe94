// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(tosa-to-linalg))'
// VERDICT: wrong-result
// DETAIL: element [2, 0] of result 0 is -inf in the source and -3.3895314e38 in the target
// PASS: tosa-to-linalg
// EFFECT: other-value
// NEEDS: tosa.reduce_max
// FUNCTION: case_16114
// INPUT: ([3x1])
// PATTERN: (anonymous namespace)::ReduceConverter<mlir::tosa::ReduceMaxOp> on tosa.reduce_max
// ARGUMENT: Native code gives a finite maximum for a row of -inf.
// ABOUT: The reduction starts from the lowest finite float.
// IN: 19, 22
// KNOWN: set, #222140
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 16114
// FORMAT: 1

module {
  func.func @case_16114(%arg0: tensor<3x?xbf16>) -> tensor<3x1xbf16> {
    %0 = tosa.reduce_max %arg0 {axis = 1 : i32} : (tensor<3x?xbf16>) -> tensor<3x1xbf16>
    return %0 : tensor<3x1xbf16>
  }
  func.func @main() {
    %0 = arith.constant dense<[[0x7FC0], [0.0], [0xFF80]]> : tensor<3x1xbf16>
    %1 = tensor.cast %0 : tensor<3x1xbf16> to tensor<3x?xbf16>
    %2 = func.call @case_16114(%1) : (tensor<3x?xbf16>) -> tensor<3x1xbf16>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %3 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      scf.for %arg1 = %c0 to %3 step %c1 {
        %4 = tensor.extract %2[%arg0, %arg1] : tensor<3x1xbf16>
        %c-1_i16 = arith.constant -1 : i16
        %5 = arith.cmpf uno, %4, %4 : bf16
        %6 = arith.bitcast %4 : bf16 to i16
        %7 = arith.select %5, %c-1_i16, %6 : i16
        vector.print %7 : i16
      }
    }
    return
  }
}
