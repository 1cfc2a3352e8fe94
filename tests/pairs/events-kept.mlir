// VERDICT: agrees
// TARGET: affine.for %i = 0 to 4 => affine.for %i = 1 to 5
// TARGET: (i) -> (i + 1) => (i) -> (i)
func.func private @next(!my.handle) -> f32
func.func @f(%handle: !my.handle, %out: memref<5xf32>) {
  affine.for %i = 0 to 4 {
    %at = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %value = func.call @next(%handle) : (!my.handle) -> f32
    "test.use"(%at, %out) : (index, memref<5xf32>) -> ()
    memref.store %value, %out[%at] : memref<5xf32>
  }
  return
}
