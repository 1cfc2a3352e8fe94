// VERDICT: reassociated
// SAYS: printed line 1 is 0.0 in the source and 1.0 in the target
// TARGET: %large, %one => %large, %minus
// TARGET: %part, %minus => %part, %one
func.func @main() {
  %large = arith.constant 1.0e8 : f32
  %minus = arith.constant -1.0e8 : f32
  %one = arith.constant 1.0 : f32
  %part = arith.addf %large, %one : f32
  %sum = arith.addf %part, %minus : f32
  vector.print %sum : f32
  return
}
