// Another rounding mode is not another order of evaluation.
// TARGET: upward => downward
// VERDICT: wrong-result
func.func @f() -> f16 {
  %x = arith.constant 0.1 : f32
  %r = arith.truncf %x upward : f32 to f16
  return %r : f16
}
