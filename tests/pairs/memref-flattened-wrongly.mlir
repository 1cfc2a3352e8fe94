// VERDICT: wrong-result
// SAYS: of argument 0 is
// TARGET: memref<3x5xf32> => memref<15xf32>
// TARGET: %cells[1, 2] => %cells[5]
func.func @f(%cells: memref<3x5xf32>, %x: f32) {
  affine.store %x, %cells[1, 2] : memref<3x5xf32>
  return
}
