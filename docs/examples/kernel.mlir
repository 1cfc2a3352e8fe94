func.func @scale(%values: memref<4xi32>, %factor: i32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %value = memref.load %values[%tx] : memref<4xi32>
    %product = arith.muli %value, %factor : i32
    memref.store %product, %values[%tx] : memref<4xi32>
    gpu.terminator
  }
  return
}
