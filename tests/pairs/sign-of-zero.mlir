// VERDICT: wrong-result
// SAYS: result 0 is 0.0 in the source and -0.0 in the target
// TARGET: return %larger => return %minus
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %larger = arith.maximumf %zero, %minus : f32
  return %larger : f32
}
