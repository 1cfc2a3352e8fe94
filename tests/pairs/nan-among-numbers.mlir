// TARGET: arith.maximumf => arith.maxnumf
// VERDICT: wrong-result
// SAYS: NaN in the source
func.func @f(%A: memref<50xf32>) -> f32 {
  %start = affine.load %A[0] : memref<50xf32>
  %m = affine.for %i = 1 to 50 iter_args(%s = %start) -> f32 {
    %x = affine.load %A[%i] : memref<50xf32>
    %y = arith.maximumf %s, %x : f32
    affine.yield %y : f32
  }
  return %m : f32
}
