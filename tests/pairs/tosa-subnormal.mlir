// TOSA lets an op flush a subnormal to zero.
// TARGET: return %product => return %zero
// VERDICT: unsupported
// SAYS: may flush a subnormal
func.func @flushed() -> tensor<1xf32> {
  %tiny = arith.constant dense<1.0e-40> : tensor<1xf32>
  %large = arith.constant dense<1.0e+30> : tensor<1xf32>
  %zero = arith.constant dense<0.0> : tensor<1xf32>
  %shift = arith.constant dense<0> : tensor<1xi8>
  %product = tosa.mul %tiny, %large, %shift : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  return %product : tensor<1xf32>
}
