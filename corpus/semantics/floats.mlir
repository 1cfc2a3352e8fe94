// NaN and signed zero in minima and maxima.
func.func @main() {
  %f0 = arith.constant 0.0 : f32
  %f2 = arith.constant 2.0 : f32
  %fm7 = arith.constant -7.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %minus = arith.negf %f0 : f32
  %a = arith.maxnumf %nan, %f2 : f32
  %b = arith.maximumf %nan, %f2 : f32
  %c = arith.minimumf %f0, %minus : f32
  %d = arith.remf %fm7, %f2 : f32
  %v = vector.from_elements %a, %b, %c, %d : vector<4xf32>
  vector.print %v : vector<4xf32> // prints: ( 2, nan, -0, -1 )
  return
}

// -----

// Narrow floats round after each op; a fused multiply-add rounds once.
func.func @main() {
  %f259 = arith.constant 259.0 : f32
  %big = arith.constant 2048.0 : f16
  %one = arith.constant 1.0 : f16
  %sum = arith.addf %big, %one : f16
  vector.print %sum : f16 // prints: 2048
  %x = arith.constant 4097.0 : f32
  %square = arith.mulf %x, %x : f32
  %less = arith.negf %square : f32
  %error = math.fma %x, %x, %less : f32
  vector.print %error : f32 // prints: 1
  %near = arith.truncf %f259 : f32 to bf16
  %down = arith.truncf %f259 downward : f32 to bf16
  vector.print %near : bf16 // prints: 260
  vector.print %down : bf16 // prints: 258
  return
}

// -----

// The inverse of `cosh` is NaN for every number below 1, however large its magnitude.
func.func @main() {
  %x = arith.constant dense<[-16777216.0, -5.0e7, 0.5, 1.0]> : vector<4xf64>
  %y = math.acosh %x : vector<4xf64>
  %is_nan = arith.cmpf uno, %y, %y : vector<4xf64>
  vector.print %is_nan : vector<4xi1> // prints: ( 1, 1, 1, 0 )
  return
}
