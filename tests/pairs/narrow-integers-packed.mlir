// VERDICT: agrees
// TARGET: memref<3x5xi4> => memref<8xi8>
// TARGET: %r = affine.load %cells[1, 2] => %cell = affine.load %cells[3]
// TARGET: return %r : i4 => %by = arith.constant 4 : i8 %r = arith.shrui %cell, %by : i8 return %r : i8
// TARGET: -> i4 => -> i8
func.func @f(%cells: memref<3x5xi4>) -> i4 {
  %r = affine.load %cells[1, 2] : memref<3x5xi4>
  return %r : i4
}
