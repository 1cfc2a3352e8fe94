// TARGET: %end = arith.addi %n, %c0 : index => %short = arith.index_cast %n : index to i16 %end = arith.index_cast %short : i16 to index
// VERDICT: wrong-result
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.addi %n, %c0 : index
  %count = scf.for %i = %c0 to %end step %c1 iter_args(%s = %c0) -> index {
    %next = arith.addi %s, %c1 : index
    scf.yield %next : index
  }
  return %count : index
}
