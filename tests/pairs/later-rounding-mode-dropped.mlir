// TARGET: %y upward => %y
// VERDICT: wrong-result
func.func @f(%x: f32, %y: f32) -> f32 {
  %r = arith.divf %x, %y upward : f32
  return %r : f32
}
