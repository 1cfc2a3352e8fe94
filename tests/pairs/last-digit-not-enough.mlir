// VERDICT: wrong-result
// TARGET: math.exp %one : f64 => arith.constant 2.71828182 : f64
func.func @main() -> f64 {
  %one = arith.constant 1.0 : f64
  %e = math.exp %one : f64
  %r = math.exp %e : f64
  return %r : f64
}
