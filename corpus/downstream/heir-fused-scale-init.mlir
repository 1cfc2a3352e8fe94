// RUN: heir-opt %s --linalg-fuse-linear-ops
// VERDICT: wrong-result
// The factor moves into the weights, and the initial value of the product is not scaled.

func.func @scaled_layer(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %bias = arith.constant dense<1.0> : tensor<1x2xf32>
  %factor = arith.constant dense<4.0> : tensor<2xf32>
  %layer = linalg.matmul ins(%x, %weights : tensor<1x2xf32>, tensor<2x2xf32>) outs(%bias : tensor<1x2xf32>) -> tensor<1x2xf32>
  %row = tensor.expand_shape %factor [[0, 1]] output_shape [1, 2] : tensor<2xf32> into tensor<1x2xf32>
  %scaled = arith.mulf %layer, %row : tensor<1x2xf32>
  return %scaled : tensor<1x2xf32>
}
