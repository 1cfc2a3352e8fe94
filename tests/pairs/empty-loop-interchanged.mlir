// TARGET: %i = 0 to %n => %k = 0 to %m
// TARGET: %j = 0 to %m => %l = 0 to %n
// TARGET: %A[%i, %j] => %A[%l, %k]
// VERDICT: agrees
func.func @f(%A: memref<?x?xi32>, %n: index, %m: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %x, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
