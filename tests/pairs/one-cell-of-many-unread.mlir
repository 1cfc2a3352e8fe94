// TARGET: 0 to 2345 => 0 to 2344
// VERDICT: wrong-result
func.func @f(%A: memref<5000xi32>) -> i32 {
  %start = affine.load %A[4999] : memref<5000xi32>
  %low = affine.for %i = 0 to 2345 iter_args(%s = %start) -> i32 {
    %x = affine.load %A[%i] : memref<5000xi32>
    %y = arith.minsi %s, %x : i32
    affine.yield %y : i32
  }
  %all = affine.for %i = 2345 to 5000 iter_args(%s = %low) -> i32 {
    %x = affine.load %A[%i] : memref<5000xi32>
    %y = arith.minsi %s, %x : i32
    affine.yield %y : i32
  }
  return %all : i32
}
