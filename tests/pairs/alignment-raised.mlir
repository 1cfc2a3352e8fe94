// The caller keeps only the promises of the source.
// TARGET: alignment = 16 => alignment = 32
// VERDICT: new-ub
// SAYS: only sure to be aligned to 16
func.func @f(%m: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %r = memref.load %m[%c0] {alignment = 16} : memref<4xi32>
  return %r : i32
}
