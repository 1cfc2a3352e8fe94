func.func @sums(%x: i8) -> i8 {
  %c100 = arith.constant 100 : i8
  %once = arith.addi %x, %c100 overflow<nsw> : i8
  %twice = arith.addi %once, %c100 overflow<nsw> : i8
  return %twice : i8
}
