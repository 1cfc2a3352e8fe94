// VERDICT: unsupported
// SAYS: the op my.double
// TARGET: "my.double"(%x) : (i32) -> i32 => arith.addi %x, %x : i32
func.func @f(%x: i32) -> i32 {
  %y = "my.double"(%x) : (i32) -> i32
  return %y : i32
}
