// VERDICT: unsupported
// SAYS: other addresses
// TARGET: %unused = arith.constant 0 : index => %unused = memref.alloc() : memref<2xi32>
func.func @f() -> index {
  %unused = arith.constant 0 : index
  %buffer = memref.alloc() : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<4xi32> -> index
  return %address : index
}
