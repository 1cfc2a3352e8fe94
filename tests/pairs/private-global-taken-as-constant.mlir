// TARGET: affine.load %g[1] : memref<2xi32> => arith.constant 4 : i32
// VERDICT: agrees
memref.global "private" @table : memref<2xi32> = dense<[9, 4]>
func.func @f() -> i32 {
  %g = memref.get_global @table : memref<2xi32>
  %x = affine.load %g[1] : memref<2xi32>
  return %x : i32
}
