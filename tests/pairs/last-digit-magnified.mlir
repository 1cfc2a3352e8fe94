// VERDICT: unsupported
// SAYS: last digits
// TARGET: math.exp %one : f64 => arith.constant 2.7182818284590460 : f64
func.func @main() -> f64 {
  %one = arith.constant 1.0 : f64
  %e = math.exp %one : f64
  %large = math.exp %e : f64
  %huge = math.exp %large : f64
  %r = math.cos %huge : f64
  return %r : f64
}
