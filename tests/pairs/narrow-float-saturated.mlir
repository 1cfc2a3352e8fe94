// VERDICT: wrong-result
// SAYS: NaN in the source
// TARGET: arith.truncf %x => arith.truncf %clamped
func.func @f(%x: f32) -> f8E4M3FN {
  %largest = arith.constant 448.0 : f32
  %clamped = arith.minimumf %x, %largest : f32
  %narrow = arith.truncf %x : f32 to f8E4M3FN
  return %narrow : f8E4M3FN
}
