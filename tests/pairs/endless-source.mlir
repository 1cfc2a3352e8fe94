// VERDICT: out-of-fuel
// TARGET: mod 4 => mod 3
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 4000000000000 {
    %x = affine.load %from[%i mod 4] : memref<?xi32>
    affine.store %x, %to[%i mod 4] : memref<?xi32>
  }
  return
}
