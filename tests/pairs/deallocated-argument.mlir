// VERDICT: new-ub
// SAYS: deallocates argument 1
// TARGET: return => memref.dealloc %to : memref<?xi32> return
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>) {
  affine.for %i = 0 to 40 {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %to[%i] : memref<?xi32>
  }
  return
}
