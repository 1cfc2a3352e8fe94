// VERDICT: wrong-result
// SAYS: result 0 is
// TARGET: arith.constant 4294967297 : i64 => arith.constant dense<1> : vector<2xi32>
// TARGET: arith.constant 1 : i64 => arith.constant dense<[0, 1]> : vector<2xi32>
// TARGET: i64 => vector<2xi32>
func.func @f(%x: i64, %cells: memref<?xi64>) -> i64 {
  %both = arith.constant 4294967297 : i64
  %low = arith.constant 1 : i64
  %cell = affine.load %cells[0] : memref<?xi64>
  %y = arith.xori %x, %both : i64
  affine.store %y, %cells[1] : memref<?xi64>
  %r = arith.xori %cell, %low : i64
  return %r : i64
}
