// VERDICT: wrong-result
// SAYS: element [1] of result 0
// TARGET: arith.constant -1 : i128 => arith.constant 18446744073709551615 : i128
func.func @f(%x: i128) -> i128 {
  %mask = arith.constant -1 : i128
  %kept = arith.andi %x, %mask : i128
  return %kept : i128
}
