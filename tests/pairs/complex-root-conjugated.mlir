// The tolerance for approximate functions does not cover a wrong sign.
// TARGET: complex.sqrt %z => complex.sqrt %conjugate
// VERDICT: wrong-result
func.func @f(%z: complex<f32>) -> complex<f32> {
  %conjugate = complex.conj %z : complex<f32>
  %root = complex.sqrt %z : complex<f32>
  return %root : complex<f32>
}
