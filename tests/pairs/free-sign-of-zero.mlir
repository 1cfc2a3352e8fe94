// VERDICT: agrees
// TARGET: return %larger : f32 => %other = arith.negf %larger : f32 return %other : f32
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %larger = arith.maxnumf %zero, %minus : f32
  return %larger : f32
}
