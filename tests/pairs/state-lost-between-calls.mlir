// TARGET: affine.store %new, %g[] : memref<i32> =>
// VERDICT: wrong-result
// SAYS: result 0 is 2 in the source and 1 in the target
memref.global "private" @count : memref<i32> = dense<0>
func.func @next() -> i32 {
  %g = memref.get_global @count : memref<i32>
  %one = arith.constant 1 : i32
  %old = affine.load %g[] : memref<i32>
  %new = arith.addi %old, %one : i32
  affine.store %new, %g[] : memref<i32>
  return %new : i32
}
