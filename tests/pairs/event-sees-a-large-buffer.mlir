// VERDICT: wrong-result
// SAYS: of event 1, my.use([40x40])
// TARGET: [39, 39] => [39, 38]
func.func @f(%value: f32, %cells: memref<40x40xf32>) {
  affine.store %value, %cells[39, 39] : memref<40x40xf32>
  "my.use"(%cells) : (memref<40x40xf32>) -> ()
  return
}
