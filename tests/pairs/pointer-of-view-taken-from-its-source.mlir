// VERDICT: wrong-result
// SAYS: result 0 is 8 in the source and 0 in the target
// TARGET: %view : memref<2xi32> -> index => %bytes : memref<16xi8> -> index
func.func @f(%bytes: memref<16xi8>) -> index {
  %c8 = arith.constant 8 : index
  %view = memref.view %bytes[%c8][] : memref<16xi8> to memref<2xi32>
  %start = memref.extract_aligned_pointer_as_index %bytes : memref<16xi8> -> index
  %pointer = memref.extract_aligned_pointer_as_index %view : memref<2xi32> -> index
  %distance = arith.subi %pointer, %start : index
  return %distance : index
}
