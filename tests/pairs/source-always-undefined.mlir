// VERDICT: source-ub
// SAYS: out of bounds
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = -1 to 40 {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %to[%i] : memref<?xi32>
  }
  return
}
