// The dot product of the first %n elements.
func.func @dot(%n: index, %x: memref<16xi32>, %y: memref<16xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %dot = affine.for %i = 0 to %n iter_args(%sum = %zero) -> i32 {
    %a = affine.load %x[%i] : memref<16xi32>
    %b = affine.load %y[%i] : memref<16xi32>
    %product = arith.muli %a, %b : i32
    %next = arith.addi %sum, %product : i32
    affine.yield %next : i32
  }
  return %dot : i32
}
