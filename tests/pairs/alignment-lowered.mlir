// The caller keeps the promises of the source.
// TARGET: alignment = 16 => alignment = 8
// VERDICT: agrees
func.func @f(%m: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %r = memref.load %m[%c0] {alignment = 16} : memref<4xi32>
  return %r : i32
}
