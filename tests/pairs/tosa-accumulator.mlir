// A sum of f16 in f32 only has to lie within an error bound. In f16, the ones here are lost.
// TARGET: acc_type = f32 => acc_type = f16
// VERDICT: unsupported
// SAYS: within an error bound
func.func @average() -> tensor<1x1x1x1xf16> {
  %x = arith.constant dense<[[[[2048.0], [1.0], [1.0], [-2048.0]]]]> : tensor<1x1x4x1xf16>
  %zero = arith.constant dense<0.0> : tensor<1xf16>
  %r = tosa.avg_pool2d %x, %zero, %zero {acc_type = f32, kernel = array<i64: 1, 4>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x1xf16>, tensor<1xf16>, tensor<1xf16>) -> tensor<1x1x1x1xf16>
  return %r : tensor<1x1x1x1xf16>
}
