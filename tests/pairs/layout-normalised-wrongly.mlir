// VERDICT: wrong-result
// SAYS: of argument 0 is
// TARGET: memref<?x3xf32, #tiles> => memref<?x3x2xf32>
// TARGET: %cells[4, 1] => %cells[2, 0, 1]
#tiles = affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>
func.func @f(%cells: memref<?x3xf32, #tiles>, %x: f32) {
  affine.store %x, %cells[4, 1] : memref<?x3xf32, #tiles>
  return
}
