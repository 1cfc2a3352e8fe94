// TARGET: %A[%i] => %A[199 - %i]
// VERDICT: reassociated
func.func @f(%A: memref<200xf32>) -> f32 {
  %one = arith.constant 1.0 : f32
  %product = affine.for %i = 0 to 200 iter_args(%s = %one) -> f32 {
    %x = affine.load %A[%i] : memref<200xf32>
    %y = arith.mulf %s, %x : f32
    affine.yield %y : f32
  }
  return %product : f32
}
