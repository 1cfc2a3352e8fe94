// Each cell takes the value of its upper right neighbour. Tiling reverses that dependence.
func.func @stencil(%cells: memref<6x6xi32>) {
  affine.for %i = 1 to 6 {
    affine.for %j = 0 to 5 {
      %above = affine.load %cells[%i - 1, %j + 1] : memref<6x6xi32>
      affine.store %above, %cells[%i, %j] : memref<6x6xi32>
    }
  }
  return
}
