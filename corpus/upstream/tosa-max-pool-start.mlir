// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(tosa-to-linalg-named))'
// VERDICT: wrong-result
// DETAIL: element [1, 2, 1, 0] of result 0 is NaN in the source and -3.4028235e38 in the target
// PASS: tosa-to-linalg-named
// EFFECT: other-value
// NEEDS: tosa.max_pool2d
// FUNCTION: case_30
// INPUT: %arg0: tensor<3x3x3x1xf32> = 3x3x3x1 elements
// PATTERN: (anonymous namespace)::MaxPool2dConverter on tosa.max_pool2d
// ARGUMENT: The result is not an element of its window.
// ABOUT: The pool starts from the lowest finite float, which a window of -inf or of ignored NaNs then gives.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 30
// FORMAT: 1

module {
  func.func @case_30(%arg0: tensor<3x3x3x1xf32>) -> tensor<3x3x3x1xf32> {
    %0 = tosa.max_pool2d %arg0 {kernel = array<i64: 1, 1>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<3x3x3x1xf32>) -> tensor<3x3x3x1xf32>
    return %0 : tensor<3x3x3x1xf32>
  }
  func.func @main() {
    %0 = arith.constant dense<[[[[31.0], [10.0], [2.0]], [[24.0], [-57.0], [46.0]], [[44.0], [0.0], [-13.0]]], [[[59.0], [58.0], [-37.0]], [[28.0], [-41.0], [30.0]], [[39.0], [0x7FC00000], [8.0]]], [[[64.0], [63.0], [42.0]], [[0x7F800000], [20.0], [43.0]], [[14.0], [3.0], [7.952007]]]]> : tensor<3x3x3x1xf32>
    %1 = func.call @case_30(%0) : (tensor<3x3x3x1xf32>) -> tensor<3x3x3x1xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %2 = arith.constant 3 : index
    %3 = arith.constant 3 : index
    %4 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      scf.for %arg1 = %c0 to %2 step %c1 {
        scf.for %arg2 = %c0 to %3 step %c1 {
          scf.for %arg3 = %c0 to %4 step %c1 {
            %5 = tensor.extract %1[%arg0, %arg1, %arg2, %arg3] : tensor<3x3x3x1xf32>
            %c-1_i32 = arith.constant -1 : i32
            %6 = arith.cmpf uno, %5, %5 : f32
            %7 = arith.bitcast %5 : f32 to i32
            %8 = arith.select %6, %c-1_i32, %7 : i32
            vector.print %8 : i32
          }
        }
      }
    }
    return
  }
}
