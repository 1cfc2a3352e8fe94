// Adding zero turns -0.0 into +0.0.
// TARGET: complex.re %sum => complex.re %z
// VERDICT: wrong-result
func.func @f() -> f32 {
  %z = complex.constant [-0.0 : f32, 2.0 : f32] : complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %sum = complex.add %z, %zero : complex<f32>
  %re = complex.re %sum : complex<f32>
  return %re : f32
}
