// VERDICT: unsupported
// SAYS: fastmath
// TARGET: divf %five, %three => mulf %five, %nearly
func.func @main() -> f32 {
  %five = arith.constant 5.0 : f32
  %three = arith.constant 3.0 : f32
  %nearly = arith.constant 0.33333334 : f32
  %r = arith.divf %five, %three fastmath<arcp> : f32
  return %r : f32
}
