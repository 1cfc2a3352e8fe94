// A clone may share its buffer with its source.
// TARGET: %x, %clone[] => %x, %m[]
// VERDICT: unsupported
// SAYS: a bufferization op may share
func.func @f(%m: memref<i32>, %x: i32) {
  %clone = bufferization.clone %m : memref<i32> to memref<i32>
  memref.store %x, %clone[] : memref<i32>
  return
}
