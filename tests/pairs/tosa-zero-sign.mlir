// TOSA does not fix the sign of a zero, so adding +0.0 may be left out.
// TARGET: return %sum => return %x
// VERDICT: agrees
func.func @add_zero() -> tensor<2xf32> {
  %x = arith.constant dense<[-0.0, 1.0]> : tensor<2xf32>
  %zero = arith.constant dense<0.0> : tensor<2xf32>
  %sum = tosa.add %x, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %sum : tensor<2xf32>
}
