// The real part is tiny beside the imaginary one, so the formula decides all its digits.
// TARGET: return %re => return %polar
// VERDICT: unsupported
func.func @f() -> f32 {
  %z = complex.constant [-1.0 : f32, 1.0e-9 : f32] : complex<f32>
  %root = complex.sqrt %z : complex<f32>
  %re = complex.re %root : complex<f32>
  %half_pi = arith.constant 1.57079637 : f32
  %polar = math.cos %half_pi : f32
  return %re : f32
}
