// VERDICT: unsupported
// SAYS: last digits
// TARGET: math.fpowi %base, %exponent : f32, i32 => arith.divf %one, %fourth : f32
func.func @f() -> f32 {
  %base = arith.constant 5.0e9 : f32
  %exponent = arith.constant -4 : i32
  %one = arith.constant 1.0 : f32
  %square = arith.mulf %base, %base : f32
  %fourth = arith.mulf %square, %square : f32
  %power = math.fpowi %base, %exponent : f32, i32
  return %power : f32
}
