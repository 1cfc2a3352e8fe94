// TARGET: %y = arith.addi %x, %c0 : index => %short = arith.index_cast %x : index to i32 %y = arith.index_cast %short : i32 to index
// VERDICT: wrong-result
func.func @f(%A: memref<?xindex>, %n: index, %x: index) {
  %c0 = arith.constant 0 : index
  %y = arith.addi %x, %c0 : index
  affine.for %i = 0 to %n {
    affine.store %y, %A[%i] : memref<?xindex>
  }
  return
}
