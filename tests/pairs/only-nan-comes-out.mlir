// VERDICT: unsupported
// SAYS: NaN
// TARGET: %to[%i] => %to[39 - %i]
func.func @f(%from: memref<?xf32>, %to: memref<?xf32>) {
  affine.for %i = 0 to 40 {
    %x = affine.load %from[%i] : memref<?xf32>
    %zero = arith.subf %x, %x : f32
    %nan = arith.divf %zero, %zero : f32
    affine.store %nan, %to[%i] : memref<?xf32>
  }
  return
}
