// VERDICT: unsupported
// SAYS: another signature
// TARGET: -> memref<4xi32> { => {
// TARGET: return %r : memref<4xi32> => return
func.func @f(%c: i1, %a: memref<4xi32>, %b: memref<4xi32>) -> memref<4xi32> {
  %r = arith.select %c, %a, %b : memref<4xi32>
  return %r : memref<4xi32>
}
