// TARGET: slt, %x => sle, %x
// VERDICT: wrong-result
// SAYS: the assertion fails: too large
func.func @f(%x: i32) -> i32 {
  %limit = arith.constant 700 : i32
  %ok = arith.cmpi slt, %x, %limit : i32
  cf.assert %ok, "too large"
  return %x : i32
}
