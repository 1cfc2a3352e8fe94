// VERDICT: agrees
// TARGET: affine.parallel (%i) = (0) to (4) => affine.for %i = 0 to 4
// TARGET: (i) -> (i) => (i) -> (3 - i)
func.func @f(%out: memref<4xi32>) {
  affine.parallel (%i) = (0) to (4) {
    %at = affine.apply affine_map<(i) -> (i)>(%i)
    %value = "my.compute"(%at, %out) : (index, memref<4xi32>) -> i32
    affine.store %value, %out[%at] : memref<4xi32>
  }
  return
}
