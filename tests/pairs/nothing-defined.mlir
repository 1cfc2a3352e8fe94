// TARGET: arith.subi => arith.xori
// VERDICT: unsupported
// SAYS: nothing was compared
func.func @f(%x: i32) -> i32 {
  %p = ub.poison : i32
  %y = arith.subi %x, %p : i32
  return %y : i32
}
