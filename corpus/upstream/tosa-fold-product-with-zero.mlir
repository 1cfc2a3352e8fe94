// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [7, 1, 1] of result 0 is NaN in the source and 0.0 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: tosa.mul
// FUNCTION: case_2594
// INPUT: %arg0: tensor<8x2x2xf32> = 8x2x2 elements
// FOLDER: tosa.mul
// ARGUMENT: The product of 0 and NaN or an infinity is NaN.
// ABOUT: A product of floats with a constant 0 becomes 0.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 2594
// FORMAT: 1

module {
  func.func @case_2594(%arg0: tensor<8x2x2xf32>) -> tensor<8x2x2xf32> {
    %0 = arith.constant dense<0.0> : tensor<8x2x2xf32>
    %1 = arith.constant dense<0> : tensor<1xi8>
    %2 = tosa.mul %arg0, %0, %1 : (tensor<8x2x2xf32>, tensor<8x2x2xf32>, tensor<1xi8>) -> tensor<8x2x2xf32>
    return %2 : tensor<8x2x2xf32>
  }
  func.func @main() {
    %0 = arith.constant dense<[[[0.0, 59.0], [98.0, -77.0]], [[-5.2041135, 39.0], [72.0, -85.0]], [[0.0, 106.0], [-125.0, 124.0]], [[58.0, 111.0], [16.0, -49.0]], [[0.0, 0.0], [23.0, 110.0]], [[18.0, 1.5], [11.0, 84.0]], [[51.0, 30.0], [-9.0, 8.0]], [[112.0, -17.0], [70.0, 0x7FC00000]]]> : tensor<8x2x2xf32>
    %1 = func.call @case_2594(%0) : (tensor<8x2x2xf32>) -> tensor<8x2x2xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    %2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c8 step %c1 {
      scf.for %arg1 = %c0 to %c2 step %c1 {
        scf.for %arg2 = %c0 to %2 step %c1 {
          %3 = tensor.extract %1[%arg0, %arg1, %arg2] : tensor<8x2x2xf32>
          %c-1_i32 = arith.constant -1 : i32
          %4 = arith.cmpf uno, %3, %3 : f32
          %5 = arith.bitcast %3 : f32 to i32
          %6 = arith.select %4, %c-1_i32, %5 : i32
          vector.print %6 : i32
        }
      }
    }
    return
  }
}
