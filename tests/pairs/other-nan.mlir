// VERDICT: agrees
// TARGET: 0x7FC00000 => 0xFFC00001
func.func @main() -> f32 {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant 0x7FC00000 : f32
  %larger = arith.maximumf %zero, %minus : f32
  return %minus : f32
}
