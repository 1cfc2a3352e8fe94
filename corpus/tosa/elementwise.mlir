// A dimension of size 1 is broadcast, also if it is dynamic.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[[1], [2]]> : tensor<2x1xi32>
  %a1 = arith.constant dense<[[10, 20, 30]]> : tensor<1x3xi32>
  %r0 = tosa.add %a0, %a1 : (tensor<2x1xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %flat0 = tensor.collapse_shape %r0 [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %flat0[%c0], %pad_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %v0 : vector<6xi32> // prints: ( 11, 21, 31, 12, 22, 32 )
  %a2 = arith.constant dense<[5]> : tensor<1xi32>
  %a2_ = tensor.cast %a2 : tensor<1xi32> to tensor<?xi32>
  %a3 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r1 = tosa.sub %a2_, %a3 : (tensor<?xi32>, tensor<2xi32>) -> tensor<2xi32>
  %v1 = vector.transfer_read %r1[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v1 : vector<2xi32> // prints: ( 4, 3 )
  %a4 = arith.constant dense<[[true], [false]]> : tensor<2x1xi1>
  %r2 = tosa.select %a4, %a1, %a0 : (tensor<2x1xi1>, tensor<1x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %flat2 = tensor.collapse_shape %r2 [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %v2 = vector.transfer_read %flat2[%c0], %pad_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %v2 : vector<6xi32> // prints: ( 10, 20, 30, 2, 2, 2 )
  return
}

// -----

// Integers are defined up to the ends of their type. Only a product wraps.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[2147483646, -2147483647]> : tensor<2xi32>
  %a1 = arith.constant dense<[1, -1]> : tensor<2xi32>
  %r0 = tosa.add %a0, %a1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %r0[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v0 : vector<2xi32> // prints: ( 2147483647, -2147483648 )
  %r1 = tosa.abs %a0 : (tensor<2xi32>) -> tensor<2xi32>
  %v1 = vector.transfer_read %r1[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v1 : vector<2xi32> // prints: ( 2147483646, 2147483647 )
  %a2 = arith.constant dense<[65536, -3]> : tensor<2xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r2 = tosa.mul %a2, %a2, %a3 : (tensor<2xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
  %v2 = vector.transfer_read %r2[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v2 : vector<2xi32> // prints: ( 0, 9 )
  %a4 = arith.constant dense<[-7, 7]> : tensor<2xi32>
  %a5 = arith.constant dense<[2, -1]> : tensor<2xi32>
  %r3 = tosa.intdiv %a4, %a5 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %v3 = vector.transfer_read %r3[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v3 : vector<2xi32> // prints: ( -3, -7 )
  %r4 = tosa.clz %a1 : (tensor<2xi32>) -> tensor<2xi32>
  %v4 = vector.transfer_read %r4[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v4 : vector<2xi32> // prints: ( 31, 0 )
  %r5 = tosa.bitwise_not %a1 : (tensor<2xi32>) -> tensor<2xi32>
  %v5 = vector.transfer_read %r5[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v5 : vector<2xi32> // prints: ( -2, 0 )
  %a6 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %r6 = tosa.greater_equal %a1, %a6 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %pad_i1 = ub.poison : i1
  %v6 = vector.transfer_read %r6[%c0], %pad_i1 : tensor<2xi1>, vector<2xi1>
  vector.print %v6 : vector<2xi1> // prints: ( 1, 0 )
  return
}

// -----

// A right shift may round, and a shift by 0 has nothing to round.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[7, -7, 5, -1]> : tensor<4xi32>
  %a1 = arith.constant dense<[1, 1, 0, 31]> : tensor<4xi32>
  %r0 = tosa.arithmetic_right_shift %a0, %a1 {round = true} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %r0[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32> // prints: ( 4, -3, 5, 0 )
  %r1 = tosa.arithmetic_right_shift %a0, %a1 {round = false} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %v1 = vector.transfer_read %r1[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32> // prints: ( 3, -4, 5, -1 )
  %r2 = tosa.logical_right_shift %a0, %a1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %v2 = vector.transfer_read %r2[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32> // prints: ( 3, 2147483644, 5, 1 )
  %r3 = tosa.logical_left_shift %a0, %a1 : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %v3 = vector.transfer_read %r3[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v3 : vector<4xi32> // prints: ( 14, -14, 5, -2147483648 )
  return
}

// -----

// `nan_mode` decides whether a NaN is passed on.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[0x7FC00000, 1.0]> : tensor<2xf32>
  %a1 = arith.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %r0 = tosa.maximum %a0, %a1 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %pad_f32 = ub.poison : f32
  %v0 = vector.transfer_read %r0[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v0 : vector<2xf32> // prints: ( nan, 3 )
  %r1 = tosa.maximum %a0, %a1 {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %v1 = vector.transfer_read %r1[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v1 : vector<2xf32> // prints: ( 2, 3 )
  %r2 = tosa.clamp %a0 {min_val = -1.0 : f32, max_val = 0.5 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  %v2 = vector.transfer_read %r2[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v2 : vector<2xf32> // prints: ( nan, 0.5 )
  %r3 = tosa.clamp %a0 {min_val = -1.0 : f32, max_val = 0.5 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  %v3 = vector.transfer_read %r3[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v3 : vector<2xf32> // prints: ( -1, 0.5 )
  %a2 = arith.constant dense<[[1.0, 0x7FC00000, 5.0, 0x7FC00000], [2.0, 7.0, 7.0, 0.0]]> : tensor<2x4xf32>
  %r4 = tosa.argmax %a2 {axis = 1 : i32} : (tensor<2x4xf32>) -> tensor<2xi32>
  %pad_i32 = ub.poison : i32
  %v4 = vector.transfer_read %r4[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v4 : vector<2xi32> // prints: ( 1, 1 )
  %r5 = tosa.argmax %a2 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x4xf32>) -> tensor<2xi32>
  %v5 = vector.transfer_read %r5[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v5 : vector<2xi32> // prints: ( 2, 1 )
  return
}

// -----

// Functions of floats.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[0.0, 4.0]> : tensor<2xf32>
  %a1 = arith.constant dense<[2.0, -0.5]> : tensor<2xf32>
  %r0 = tosa.pow %a0, %a1 : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %pad_f32 = ub.poison : f32
  %v0 = vector.transfer_read %r0[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v0 : vector<2xf32> // prints: ( 0, 0.5 )
  %r1 = tosa.reciprocal %a0 : (tensor<2xf32>) -> tensor<2xf32>
  %v1 = vector.transfer_read %r1[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v1 : vector<2xf32> // prints: ( inf, 0.25 )
  %a2 = arith.constant dense<[0.0, 0xFF800000]> : tensor<2xf32>
  %r2 = tosa.sigmoid %a2 : (tensor<2xf32>) -> tensor<2xf32>
  %v2 = vector.transfer_read %r2[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v2 : vector<2xf32> // prints: ( 0.5, 0 )
  return
}

// -----

// A cast to integers rounds ties to even and saturates. A cast to `i1` compares with zero.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[2.5, -3.5, 200.0, 0xFF800000]> : tensor<4xf32>
  %r0 = tosa.cast %a0 : (tensor<4xf32>) -> tensor<4xi8>
  %pad_i8 = ub.poison : i8
  %v0 = vector.transfer_read %r0[%c0], %pad_i8 : tensor<4xi8>, vector<4xi8>
  vector.print %v0 : vector<4xi8> // prints: ( 2, -4, 127, -128 )
  %a1 = arith.constant dense<[0.25, -0.0, 0x7FC00000]> : tensor<3xf32>
  %r1 = tosa.cast %a1 : (tensor<3xf32>) -> tensor<3xi1>
  %pad_i1 = ub.poison : i1
  %v1 = vector.transfer_read %r1[%c0], %pad_i1 : tensor<3xi1>, vector<3xi1>
  vector.print %v1 : vector<3xi1> // prints: ( 1, 0, 1 )
  %a2 = arith.constant dense<[256, 257]> : tensor<2xi32>
  %r2 = tosa.cast %a2 : (tensor<2xi32>) -> tensor<2xi1>
  %v2 = vector.transfer_read %r2[%c0], %pad_i1 : tensor<2xi1>, vector<2xi1>
  vector.print %v2 : vector<2xi1> // prints: ( 1, 1 )
  %r3 = tosa.cast %a2 : (tensor<2xi32>) -> tensor<2xi8>
  %v3 = vector.transfer_read %r3[%c0], %pad_i8 : tensor<2xi8>, vector<2xi8>
  vector.print %v3 : vector<2xi8> // prints: ( 0, 1 )
  %a3 = arith.constant dense<[true, false]> : tensor<2xi1>
  %r4 = tosa.cast %a3 : (tensor<2xi1>) -> tensor<2xf32>
  %pad_f32 = ub.poison : f32
  %v4 = vector.transfer_read %r4[%c0], %pad_f32 : tensor<2xf32>, vector<2xf32>
  vector.print %v4 : vector<2xf32> // prints: ( 1, 0 )
  return
}

// -----

// Dynamic sizes must be equal or 1.
func.func @main() {
  %a0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %a0_ = tensor.cast %a0 : tensor<2xi32> to tensor<?xi32>
  %a1 = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %r0 = tosa.add %a0_, %a1 : (tensor<?xi32>, tensor<3xi32>) -> tensor<3xi32> // error: does not match
  return
}

// -----

// TOSA has no empty tensors.
func.func @main() {
  %a0 = arith.constant dense<> : tensor<0xi32>
  %a0_ = tensor.cast %a0 : tensor<0xi32> to tensor<?xi32>
  %r0 = tosa.abs %a0_ : (tensor<?xi32>) -> tensor<?xi32> // error: an operand has no elements
  return
}

// -----

// A sum must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[2147483647]> : tensor<1xi32>
  %a1 = arith.constant dense<[1]> : tensor<1xi32>
  %r0 = tosa.add %a0, %a1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// A difference must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[-2147483648]> : tensor<1xi32>
  %a1 = arith.constant dense<[1]> : tensor<1xi32>
  %r0 = tosa.sub %a0, %a1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// An absolute value must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[-2147483648]> : tensor<1xi32>
  %r0 = tosa.abs %a0 : (tensor<1xi32>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// No partial sum of a reduction may overflow.
func.func @main() {
  %a0 = arith.constant dense<[2147483647, 1, -1]> : tensor<3xi32>
  %r0 = tosa.reduce_sum %a0 {axis = 0 : i32} : (tensor<3xi32>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// A divisor must not be 0.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %a1 = arith.constant dense<[0]> : tensor<1xi32>
  %r0 = tosa.intdiv %a0, %a1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> // error: division by zero
  return
}

// -----

// A shift must be below the width.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %a1 = arith.constant dense<[32]> : tensor<1xi32>
  %r0 = tosa.logical_left_shift %a0, %a1 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> // error: the shift is negative or not below the width
  return
}

// -----

// A base must not be negative.
func.func @main() {
  %a0 = arith.constant dense<[-2.0]> : tensor<1xf32>
  %a1 = arith.constant dense<[2.0]> : tensor<1xf32>
  %r0 = tosa.pow %a0, %a1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32> // error: the base is negative
  return
}

// -----

// Zero has only positive powers.
func.func @main() {
  %a0 = arith.constant dense<[0.0]> : tensor<1xf32>
  %r0 = tosa.pow %a0, %a0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32> // error: the exponent is not positive
  return
}

// -----

// A power takes only finite numbers.
func.func @main() {
  %a0 = arith.constant dense<[2.0]> : tensor<1xf32>
  %a1 = arith.constant dense<[0x7F800000]> : tensor<1xf32>
  %r0 = tosa.pow %a0, %a1 : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32> // error: an operand is not finite
  return
}

// -----

// No integer stands for NaN.
func.func @main() {
  %a0 = arith.constant dense<[0x7FC00000]> : tensor<1xf32>
  %r0 = tosa.cast %a0 : (tensor<1xf32>) -> tensor<1xi32> // error: NaN is converted to an integer
  return
}

// -----

// The bounds of a clamp must be in order.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %r0 = tosa.clamp %a0 {min_val = 2 : i32, max_val = 1 : i32} : (tensor<1xi32>) -> tensor<1xi32> // error: in the wrong order
  return
}

// -----

// A position must fit the result.
func.func @main() {
  %a0 = arith.constant dense<[[0, 0, 1]]> : tensor<1x3xi32>
  %r0 = tosa.argmax %a0 {axis = 1 : i32} : (tensor<1x3xi32>) -> tensor<1xi2> // error: the position does not fit
  return
}

// -----

// TOSA does not define this function on integers.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %r0 = tosa.exp %a0 : (tensor<1xi32>) -> tensor<1xi32> // inconclusive: tosa.exp from i32 to i32
  return
}
