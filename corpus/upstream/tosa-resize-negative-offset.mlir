// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(tosa-to-linalg))'
// VERDICT: wrong-result
// DETAIL: element [0, 0, 0, 0] of result 0 is 9 in the source and -15 in the target
// PASS: tosa-to-linalg
// EFFECT: other-value
// NEEDS: tosa.const_shape tosa.resize
// FUNCTION: case_1032
// INPUT: %arg0: tensor<4x1x2x4xi8> = 4x1x2x4 elements
// PATTERN: (anonymous namespace)::GenericResizeConverter on tosa.resize
// ARGUMENT: All inputs and weights are positive, and native code gives -15.
// ABOUT: For integers, a position before the first element is rounded towards zero, so the result is extrapolated.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1032
// FORMAT: 1

module {
  func.func @case_1032(%arg0: tensor<4x1x2x4xi8>) -> tensor<4x1x6x4xi32> {
    %0 = tosa.const_shape {values = dense<[3, 3, 3, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %1 = tosa.const_shape {values = dense<[0, -2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.resize %arg0, %0, %1, %2 {mode = BILINEAR} : (tensor<4x1x2x4xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x1x6x4xi32>
    return %3 : tensor<4x1x6x4xi32>
  }
  func.func @main() {
    %0 = arith.constant dense<[[[[1, 2, 3, 4], [5, 6, 7, 8]]], [[[9, 10, 11, 12], [13, 14, 15, 16]]], [[[17, 18, 19, 20], [21, 22, 23, 24]]], [[[25, 26, 27, 28], [29, 30, 31, 32]]]]> : tensor<4x1x2x4xi8>
    %1 = func.call @case_1032(%0) : (tensor<4x1x2x4xi8>) -> tensor<4x1x6x4xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %2 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %3 = arith.constant 4 : index
    scf.for %arg0 = %c0 to %c4 step %c1 {
      scf.for %arg1 = %c0 to %2 step %c1 {
        scf.for %arg2 = %c0 to %c6 step %c1 {
          scf.for %arg3 = %c0 to %3 step %c1 {
            %4 = tensor.extract %1[%arg0, %arg1, %arg2, %arg3] : tensor<4x1x6x4xi32>
            vector.print %4 : i32
          }
        }
      }
    }
    return
  }
}
