// TARGET: affine.store %x, %A[%i] => affine.store %x, %A[%i - (%i floordiv 200) mod 2]
// VERDICT: wrong-result
// SAYS: of argument 0
func.func @f(%A: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i] : memref<?xi32>
  }
  return
}
