// VERDICT: wrong-result
// SAYS: 1.0 in the source and 1.0000001 in the target
// TARGET: 1.0 : f32 => 1.0000001 : f32
func.func @main() {
  %large = arith.constant 1.0e8 : f32
  %minus = arith.constant -1.0e8 : f32
  %one = arith.constant 1.0 : f32
  %part = arith.addf %large, %one : f32
  %sum = arith.addf %part, %minus : f32
  vector.print %one : f32
  return
}
