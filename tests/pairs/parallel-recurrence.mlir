// VERDICT: race
// SAYS: data race
// TARGET: affine.for %i = 0 to 40 => affine.parallel (%i) = (0) to (40)
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 40 {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %from[%i + 1] : memref<?xi32>
  }
  return
}
