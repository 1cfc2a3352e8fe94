// TARGET: slt, %x, %limit => sgt, %limit, %x
// VERDICT: agrees
func.func @f(%x: i32) -> i32 {
  %limit = arith.constant 700 : i32
  %ok = arith.cmpi slt, %x, %limit : i32
  cf.assert %ok, "too large"
  return %x : i32
}
