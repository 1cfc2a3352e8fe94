// VERDICT: wrong-result
// SAYS: element [1] of @cells is 9 in the source and 5 in the target
// TARGET: %cells = memref.get_global @cells => %cells = memref.alloc()
memref.global @cells : memref<2xi32> = dense<[4, 5]>
func.func @main() {
  %cells = memref.get_global @cells : memref<2xi32>
  %nine = arith.constant 9 : i32
  affine.store %nine, %cells[1] : memref<2xi32>
  return
}
