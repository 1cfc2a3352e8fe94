// VERDICT: timeout
// SAYS: still running
// TARGET: 0 to 40 => 0 to 4000000000000
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 40 {
    %x = affine.load %from[%i mod 4] : memref<?xi32>
    affine.store %x, %to[%i mod 4] : memref<?xi32>
  }
  return
}
