// VERDICT: wrong-result
// SAYS: element [0] of argument 1
// TARGET: 0 to %n => 0 to affine_map<()[n] -> (n + (1 - n ceildiv 99) mod 2)>()[%n]
func.func @f(%from: memref<?xi32>, %to: memref<?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %from[%i] : memref<?xi32>
    affine.store %x, %to[%i] : memref<?xi32>
  }
  return
}
