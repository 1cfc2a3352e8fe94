// VERDICT: wrong-result
// SAYS: of result 1 is
// TARGET: ) -> (i32, memref<4xi32>) { => , %out: memref<4xi32>) -> i32 {
// TARGET: return %x, %b : i32, memref<4xi32> => memref.copy %a, %out : memref<4xi32> to memref<4xi32> return %x : i32
func.func @f(%x: i32, %a: memref<4xi32>, %b: memref<4xi32>) -> (i32, memref<4xi32>) {
  return %x, %b : i32, memref<4xi32>
}
