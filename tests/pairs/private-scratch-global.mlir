// TARGET: affine.store %x, %g[1] : memref<2xi32> =>
// VERDICT: agrees
memref.global "private" @scratch : memref<2xi32> = dense<0>
func.func @f(%x: i32) -> i32 {
  %g = memref.get_global @scratch : memref<2xi32>
  affine.store %x, %g[0] : memref<2xi32>
  affine.store %x, %g[1] : memref<2xi32>
  %y = affine.load %g[0] : memref<2xi32>
  return %y : i32
}
