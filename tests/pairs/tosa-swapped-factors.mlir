// The freedom that TOSA gives to floats does not hide a wrong product.
// TARGET: matmul %a, %b => matmul %b, %a
// VERDICT: wrong-result
func.func @product(%a: tensor<1x2x2xf32>, %b: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %r = tosa.matmul %a, %b, %zero, %zero : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  return %r : tensor<1x2x2xf32>
}
