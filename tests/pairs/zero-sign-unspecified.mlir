// `maxnumf` may give either zero, so the source has two outcomes.
// TARGET: copysign %one, %max => copysign %one, %minus
// VERDICT: unsupported
// SAYS: the sign of a zero that may have either
func.func @f() -> f32 {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %max = arith.maxnumf %plus, %minus : f32
  %r = math.copysign %one, %max : f32
  return %r : f32
}
