// VERDICT: wrong-result
// TARGET: return %after => return %before
func.func @f(%cell: memref<f32>) -> f32 {
  %before = memref.load %cell[] : memref<f32>
  "my.update"(%cell) : (memref<f32>) -> ()
  %after = memref.load %cell[] : memref<f32>
  return %after : f32
}
