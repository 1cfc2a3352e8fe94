// The source may give 1 or -1.
// TARGET: copysign %one, %nan => copysign %one, %negated
// VERDICT: unsupported
// SAYS: a NaN that arithmetic made
func.func @f() -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %nan = arith.divf %zero, %zero : f32
  %negated = arith.negf %nan : f32
  %r = math.copysign %one, %nan : f32
  return %r : f32
}
