// VERDICT: wrong-result
// TARGET: return %stride => return %one
func.func @f(%row: memref<4xf32, strided<[?], offset: ?>>) -> index {
  %one = arith.constant 1 : index
  %base, %offset, %size, %stride = memref.extract_strided_metadata %row
    : memref<4xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
  return %stride : index
}
