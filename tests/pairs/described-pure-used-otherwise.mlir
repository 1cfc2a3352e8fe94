// Both sides make the same call, so its meaning plays no part.
// VERDICT: wrong-result
// TARGET: subi %p, %a => subi %a, %p
func.func @mix(%a: i32, %b: i32) -> i32 {
  %p = "test.pureop"(%a, %b) : (i32, i32) -> i32
  %r = arith.subi %p, %a : i32
  return %r : i32
}
