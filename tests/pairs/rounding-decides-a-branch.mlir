// TARGET: %A[%i] => %A[7 - %i]
// VERDICT: reassociated
func.func @f(%A: memref<8xf32>) -> i1 {
  %zero = arith.constant 0.0 : f32
  %sums:2 = affine.for %i = 0 to 8 iter_args(%s = %zero, %t = %zero) -> (f32, f32) {
    %x = affine.load %A[%i] : memref<8xf32>
    %y = affine.load %A[%i + 0] : memref<8xf32>
    %u = arith.addf %s, %x : f32
    %v = arith.addf %t, %y : f32
    affine.yield %u, %v : f32, f32
  }
  %less = arith.cmpf olt, %sums#0, %sums#1 : f32
  return %less : i1
}
