// A product is widened first, and a shift rounds halves up.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[-75, 100]> : tensor<2xi8>
  %a1 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.mul %a0, %a0, %a1 : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %r0[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v0 : vector<2xi32> // prints: ( 5625, 10000 )
  %a2 = arith.constant dense<[5, -5]> : tensor<2xi32>
  %a3 = arith.constant dense<[3]> : tensor<1xi32>
  %a4 = arith.constant dense<1> : tensor<1xi8>
  %r1 = tosa.mul %a2, %a3, %a4 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
  %v1 = vector.transfer_read %r1[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v1 : vector<2xi32> // prints: ( 8, -7 )
  return
}

// -----

// A negation has zero points, and saturates in the narrow types.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[-128, 10]> : tensor<2xi8>
  %a1 = arith.constant dense<3> : tensor<1xi8>
  %a2 = arith.constant dense<-1> : tensor<1xi8>
  %r0 = tosa.negate %a0, %a1, %a2 : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %pad_i8 = ub.poison : i8
  %v0 = vector.transfer_read %r0[%c0], %pad_i8 : tensor<2xi8>, vector<2xi8>
  vector.print %v0 : vector<2xi8> // prints: ( 127, -8 )
  %a3 = arith.constant dense<[-32768, 10]> : tensor<2xi16>
  %a4 = arith.constant dense<0> : tensor<1xi16>
  %r1 = tosa.negate %a3, %a4, %a4 : (tensor<2xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<2xi16>
  %pad_i16 = ub.poison : i16
  %v1 = vector.transfer_read %r1[%c0], %pad_i16 : tensor<2xi16>, vector<2xi16>
  vector.print %v1 : vector<2xi16> // prints: ( 32767, -10 )
  return
}

// -----

// The multiplier 2^30 with a shift of 32 divides by 4. Double rounding halves twice, and so takes 1 to 1 and -2 to -1.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[1, 2, -2, 1000]> : tensor<4xi32>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[32]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi32>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  %pad_i8 = ub.poison : i8
  %v0 = vector.transfer_read %r0[%c0], %pad_i8 : tensor<4xi8>, vector<4xi8>
  vector.print %v0 : vector<4xi8> // prints: ( 0, 1, 0, 127 )
  %r1 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<4xi8>
  %v1 = vector.transfer_read %r1[%c0], %pad_i8 : tensor<4xi8>, vector<4xi8>
  vector.print %v1 : vector<4xi8> // prints: ( 1, 1, -1, 127 )
  %a5 = arith.constant dense<[[10, 10], [20, 20]]> : tensor<2x2xi8>
  %a6 = arith.constant dense<[16384, 16384]> : tensor<2xi16>
  %a7 = arith.constant dense<[14, 13]> : tensor<2xi8>
  %a8 = arith.constant dense<4> : tensor<1xi8>
  %a9 = arith.constant dense<-100> : tensor<1xi8>
  %r2 = tosa.rescale %a5, %a6, %a7, %a8, %a9 {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} : (tensor<2x2xi8>, tensor<2xi16>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x2xi8>
  %flat2 = tensor.collapse_shape %r2 [[0, 1]] : tensor<2x2xi8> into tensor<4xi8>
  %v2 = vector.transfer_read %flat2[%c0], %pad_i8 : tensor<4xi8>, vector<4xi8>
  vector.print %v2 : vector<4xi8> // prints: ( -94, -88, -84, -68 )
  %a10 = arith.constant dense<[-1, 0]> : tensor<2xi8>
  %a11 = arith.constant dense<[30]> : tensor<1xi8>
  %a12 = arith.constant dense<-128> : tensor<1xi8>
  %a13 = arith.constant dense<0> : tensor<1xi16>
  %r3 = tosa.rescale %a10, %a1, %a11, %a12, %a13 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi16>) -> tensor<2xi16>
  %pad_i16 = ub.poison : i16
  %v3 = vector.transfer_read %r3[%c0], %pad_i16 : tensor<2xi16>, vector<2xi16>
  vector.print %v3 : vector<2xi16> // prints: ( 127, -128 )
  %a14 = arith.constant dense<[-1, 127]> : tensor<2xi8>
  %a15 = arith.constant dense<[29]> : tensor<1xi8>
  %r4 = tosa.rescale %a14, %a1, %a15, %a4, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  %v4 = vector.transfer_read %r4[%c0], %pad_i8 : tensor<2xi8>, vector<2xi8>
  vector.print %v4 : vector<2xi8> // prints: ( 0, -2 )
  return
}

// -----

// A table of `i8` starts at -128. One of `i16` is interpolated, and the result has 7 more bits.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[-128, 0, 127]> : tensor<3xi8>
  %a1 = arith.constant dense<"0x090000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000005000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000FD"> : tensor<256xi8>
  %r0 = tosa.table %a0, %a1 : (tensor<3xi8>, tensor<256xi8>) -> tensor<3xi8>
  %pad_i8 = ub.poison : i8
  %v0 = vector.transfer_read %r0[%c0], %pad_i8 : tensor<3xi8>, vector<3xi8>
  vector.print %v0 : vector<3xi8> // prints: ( 9, 5, -3 )
  %a2 = arith.constant dense<[-32768, 32, 32767]> : tensor<3xi16>
  %a3 = arith.constant dense<"0x01000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000A000E00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000200"> : tensor<513xi16>
  %r1 = tosa.table %a2, %a3 : (tensor<3xi16>, tensor<513xi16>) -> tensor<3xi32>
  %pad_i32 = ub.poison : i32
  %v1 = vector.transfer_read %r1[%c0], %pad_i32 : tensor<3xi32>, vector<3xi32>
  vector.print %v1 : vector<3xi32> // prints: ( 128, 1408, 254 )
  return
}

// -----

// A shifted product must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[65536]> : tensor<1xi32>
  %a1 = arith.constant dense<1> : tensor<1xi8>
  %r0 = tosa.mul %a0, %a0, %a1 : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// A shift is at most 63.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %a1 = arith.constant dense<64> : tensor<1xi8>
  %r0 = tosa.mul %a0, %a0, %a1 : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi32> // error: the shift is not between 0 and 63
  return
}

// -----

// Narrow products are not shifted.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<1> : tensor<1xi8>
  %r0 = tosa.mul %a0, %a0, %a1 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32> // error: only a product of i32 may be shifted
  return
}

// -----

// A negation of `i32` must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[-2147483648]> : tensor<1xi32>
  %a1 = arith.constant dense<0> : tensor<1xi32>
  %r0 = tosa.negate %a0, %a1, %a1 : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32> // error: the result overflows
  return
}

// -----

// Only `i8` has zero points.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi16>
  %a1 = arith.constant dense<1> : tensor<1xi16>
  %a2 = arith.constant dense<0> : tensor<1xi16>
  %r0 = tosa.negate %a0, %a1, %a2 : (tensor<1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1xi16> // error: only i8 may have a zero point
  return
}

// -----

// A multiplier is not negative.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<[-1]> : tensor<1xi32>
  %a2 = arith.constant dense<[30]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a3 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8> // error: the multiplier is negative
  return
}

// -----

// A scale shifts by 2 to 62.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[63]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a3 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8> // error: the shift is not between 2 and 62
  return
}

// -----

// With `scale32`, a value has no more bits than the shift.
func.func @main() {
  %a0 = arith.constant dense<[128]> : tensor<1xi32>
  %a1 = arith.constant dense<[1]> : tensor<1xi32>
  %a2 = arith.constant dense<[8]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi32>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi8> // error: the value has more bits than the shift
  return
}

// -----

// Without it, the result must fit 32 bits before it saturates.
func.func @main() {
  %a0 = arith.constant dense<[2147483647]> : tensor<1xi32>
  %a1 = arith.constant dense<[8]> : tensor<1xi16>
  %a2 = arith.constant dense<[2]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi32>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi32>, tensor<1xi16>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi8> // error: the result overflows
  return
}

// -----

// Double rounding goes with 32 bits.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<[1]> : tensor<1xi16>
  %a2 = arith.constant dense<[2]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a3 {scale32 = false, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8> // error: double rounding needs scale32
  return
}

// -----

// An input of 48 bits goes with a multiplier of 16.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi48>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[30]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi48>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi48>, tensor<1xi32>, tensor<1xi8>, tensor<1xi48>, tensor<1xi8>) -> tensor<1xi8> // error: scale32 needs an input of at most 32 bits
  return
}

// -----

// A signed `i16` has no zero point.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi16>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[30]> : tensor<1xi8>
  %a3 = arith.constant dense<1> : tensor<1xi16>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi16>, tensor<1xi32>, tensor<1xi8>, tensor<1xi16>, tensor<1xi8>) -> tensor<1xi8> // error: may not have that zero point
  return
}

// -----

// An `i32` is never unsigned.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[30]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi32>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a4 {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1xi8> // error: only 8 and 16 bits may be unsigned
  return
}

// -----

// Inexact rounding has no one result.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<[1073741824]> : tensor<1xi32>
  %a2 = arith.constant dense<[30]> : tensor<1xi8>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.rescale %a0, %a1, %a2, %a3, %a3 {scale32 = true, rounding_mode = INEXACT_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8> // inconclusive: INEXACT_ROUND
  return
}

// -----

// A table has an entry for each input.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi8>
  %a1 = arith.constant dense<0> : tensor<255xi8>
  %r0 = tosa.table %a0, %a1 : (tensor<1xi8>, tensor<255xi8>) -> tensor<1xi8> // error: the table has the wrong length
  return
}

// -----

// The slope between two entries fits 16 bits.
func.func @main() {
  %a0 = arith.constant dense<[-32768]> : tensor<1xi16>
  %a1 = arith.constant dense<"0xFFFFFF7F0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"> : tensor<513xi16>
  %r0 = tosa.table %a0, %a1 : (tensor<1xi16>, tensor<513xi16>) -> tensor<1xi32> // error: two entries differ by more
  return
}
