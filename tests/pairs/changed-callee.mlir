// VERDICT: wrong-result
// SAYS: result 0 is 14 in the source and 49 in the target
// TARGET: addi => muli
func.func private @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 }
func.func @f(%x: i32) -> i32 {
  %y = func.call @twice(%x) : (i32) -> i32
  return %y : i32
}
