// The passes may know that the op is commutative.
// VERDICT: unsupported
// SAYS: whose meaning is not known
// TARGET: (%a, %b) : => (%b, %a) :
func.func @mix(%a: i32, %b: i32) -> i32 {
  %p = "test.pureop"(%a, %b) : (i32, i32) -> i32
  %r = arith.subi %p, %a : i32
  return %r : i32
}
