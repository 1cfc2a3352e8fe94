// VERDICT: agrees
// TARGET: func.func private @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 } =>
// TARGET: func.call @twice(%x) : (i32) -> i32 => arith.addi %x, %x : i32
func.func private @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 return %y : i32 }
func.func @f(%x: i32) -> i32 {
  %y = func.call @twice(%x) : (i32) -> i32
  return %y : i32
}
