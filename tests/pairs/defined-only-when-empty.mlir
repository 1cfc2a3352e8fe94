// VERDICT: unsupported
// SAYS: no input that reaches a loop
// TARGET: %i - 1 => %i - 2
func.func @f(%n: index, %cells: memref<?xf32>, %value: f32) {
  affine.for %i = 0 to %n {
    affine.store %value, %cells[%i - 1] : memref<?xf32>
  }
  return
}
