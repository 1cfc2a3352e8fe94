// These ops tell the two zeros apart, so no rounding explains the difference.
// TARGET: constant 0.0 => constant -0.0
// VERDICT: wrong-result
func.func @copysign(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = math.copysign %x, %zero : f32
  return %r : f32
}
func.func @atan2() -> f32 {
  %zero = arith.constant 0.0 : f32
  %less = arith.constant -1.0 : f32
  %r = math.atan2 %zero, %less : f32
  return %r : f32
}
func.func @rsqrt() -> f32 {
  %zero = arith.constant 0.0 : f32
  %infinite = math.rsqrt %zero : f32
  %r = math.tanh %infinite : f32
  return %r : f32
}
func.func @bits() -> i32 {
  %zero = arith.constant 0.0 : f32
  %bits = arith.bitcast %zero : f32 to i32
  %top = arith.constant 31 : i32
  %r = arith.shrui %bits, %top : i32
  return %r : i32
}
