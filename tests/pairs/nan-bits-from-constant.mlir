// A NaN that is only moved keeps its bits.
// TARGET: 0x7FC00000 => 0xFFC00000
// VERDICT: wrong-result
func.func @f() -> i32 {
  %nan = arith.constant 0x7FC00000 : f32
  %r = arith.bitcast %nan : f32 to i32
  return %r : i32
}
