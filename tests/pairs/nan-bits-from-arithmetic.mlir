// Arithmetic may give any NaN.
// TARGET: arith.divf %zero, %zero => arith.constant 0x7FC00001
// VERDICT: agrees
func.func @f() -> i32 {
  %zero = arith.constant 0.0 : f32
  %nan = arith.divf %zero, %zero : f32
  %r = arith.bitcast %nan : f32 to i32
  return %r : i32
}
