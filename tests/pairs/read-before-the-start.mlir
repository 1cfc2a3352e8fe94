// VERDICT: new-ub
// SAYS: index [-1] is out of bounds for argument 0
// TARGET: 0 to 40 => -1 to 40
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 40 {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %to[%i] : memref<?xi32>
  }
  return
}
