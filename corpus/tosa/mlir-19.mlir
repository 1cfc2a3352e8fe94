// MLIR 19 has attributes where 22 has operands, and lets an operand lack leading dimensions.
func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %m = "tosa.const"() <{value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %perms = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %padding = arith.constant dense<[[0, 1]]> : tensor<1x2xi32>
  %t = tosa.transpose %m, %perms : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  %sum = tosa.add %t, %perms : (tensor<3x2xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  %part = tosa.slice %sum {start = array<i64: 1, 0>, size = array<i64: 2, 2>} : (tensor<3x2xi32>) -> tensor<2x2xi32>
  %flat = tosa.reshape %part {new_shape = array<i64: 4>} : (tensor<2x2xi32>) -> tensor<4xi32>
  %squares = tosa.mul %flat, %flat {shift = 1 : i8} : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %quotients = tosa.int_div %squares, %flat : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %padded = tosa.pad %quotients, %padding {quantization_info = #tosa.pad_quant<input_zp = 9>} : (tensor<4xi32>, tensor<1x2xi32>) -> tensor<5xi32>
  %r = tosa.clamp %padded {min_int = -9999999999 : i64, max_int = 8 : i64, min_fp = 0.0 : f32, max_fp = 0.0 : f32} : (tensor<5xi32>) -> tensor<5xi32>
  %v = vector.transfer_read %r[%c0], %pad : tensor<5xi32>, vector<5xi32>
  vector.print %v : vector<5xi32> // prints: ( 1, 2, 2, 3, 8 )
  return
}

// -----

// Only MLIR 19 has `fully_connected`. The sum is 2 * 3 + 4 * 5 + 100, which is then halved.
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[[3, 5]]> : tensor<1x2xi8>
  %weights = arith.constant dense<[[1, 3]]> : tensor<1x2xi8>
  %bias = arith.constant dense<100> : tensor<1xi32>
  %sum = tosa.fully_connected %x, %weights, %bias {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = -2>} : (tensor<1x2xi8>, tensor<1x2xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %r = tosa.rescale %sum {input_zp = 0 : i32, output_zp = -3 : i32, multiplier = array<i32: 1073741824>, shift = array<i8: 31>, scale32 = true, double_round = false, per_channel = false} : (tensor<1x1xi32>) -> tensor<1x1xi8>
  %e = tensor.extract %r[%c0, %c0] : tensor<1x1xi8>
  vector.print %e : i8 // prints: 60
  return
}

// -----

// MLIR 22 has no form for a permutation that is computed.
func.func @main() {
  %m = arith.constant dense<1> : tensor<2x2xi32>
  %order = arith.constant dense<[0, 1]> : tensor<2xi32>
  %perms = tosa.reverse %order {axis = 0 : i32} : (tensor<2xi32>) -> tensor<2xi32>
  %t = tosa.transpose %m, %perms : (tensor<2x2xi32>, tensor<2xi32>) -> tensor<2x2xi32> // inconclusive: tosa.transpose
  return
}
