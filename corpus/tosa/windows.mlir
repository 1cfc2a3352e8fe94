// The zero points are subtracted first, so the padding adds nothing.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi8>
  %a1 = arith.constant dense<[[[5], [7]]]> : tensor<1x2x1xi8>
  %a2 = arith.constant dense<1> : tensor<1xi8>
  %a3 = arith.constant dense<2> : tensor<1xi8>
  %r0 = tosa.matmul %a0, %a1, %a2, %a3 : (tensor<1x2x2xi8>, tensor<1x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1xi32>
  %flat0 = tensor.collapse_shape %r0 [[0, 1, 2]] : tensor<1x2x1xi32> into tensor<2xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %flat0[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v0 : vector<2xi32> // prints: ( 5, 21 )
  %a4 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a5 = arith.constant dense<[[[[10], [1]]]]> : tensor<1x1x2x1xi8>
  %a6 = arith.constant dense<[100]> : tensor<1xi32>
  %a7 = arith.constant dense<0> : tensor<1xi8>
  %r1 = tosa.conv2d %a4, %a5, %a6, %a2, %a7 {pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x1xi32>
  %flat1 = tensor.collapse_shape %r1 [[0, 1, 2, 3]] : tensor<1x1x4x1xi32> into tensor<4xi32>
  %v1 = vector.transfer_read %flat1[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32> // prints: ( 100, 101, 112, 123 )
  %a8 = arith.constant dense<[0]> : tensor<1xi32>
  %r2 = tosa.conv2d %a4, %a5, %a8, %a7, %a7 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %flat2 = tensor.collapse_shape %r2 [[0, 1, 2, 3]] : tensor<1x1x2x1xi32> into tensor<2xi32>
  %v2 = vector.transfer_read %flat2[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v2 : vector<2xi32> // prints: ( 12, 34 )
  %r3 = tosa.conv2d %a4, %a5, %a8, %a7, %a7 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 2>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi32>
  %flat3 = tensor.collapse_shape %r3 [[0, 1, 2, 3]] : tensor<1x1x2x1xi32> into tensor<2xi32>
  %v3 = vector.transfer_read %flat3[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v3 : vector<2xi32> // prints: ( 13, 24 )
  %a9 = arith.constant dense<[[[[[1]]], [[[2]]], [[[3]]]]]> : tensor<1x3x1x1x1xi8>
  %a10 = arith.constant dense<[[[[[10]]], [[[1]]]]]> : tensor<1x2x1x1x1xi8>
  %r4 = tosa.conv3d %a9, %a10, %a8, %a7, %a7 {pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = i32} : (tensor<1x3x1x1x1xi8>, tensor<1x2x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1x1x1xi32>
  %flat4 = tensor.collapse_shape %r4 [[0, 1, 2, 3, 4]] : tensor<1x2x1x1x1xi32> into tensor<2xi32>
  %v4 = vector.transfer_read %flat4[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v4 : vector<2xi32> // prints: ( 12, 23 )
  %a11 = arith.constant dense<[[[[1, 2]]]]> : tensor<1x1x1x2xi8>
  %a12 = arith.constant dense<[[[[3, 4], [5, 6]]]]> : tensor<1x1x2x2xi8>
  %r5 = tosa.depthwise_conv2d %a11, %a12, %a8, %a7, %a7 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x1x2xi8>, tensor<1x1x2x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x4xi32>
  %flat5 = tensor.collapse_shape %r5 [[0, 1, 2, 3]] : tensor<1x1x1x4xi32> into tensor<4xi32>
  %v5 = vector.transfer_read %flat5[%c0], %pad_i32 : tensor<4xi32>, vector<4xi32>
  vector.print %v5 : vector<4xi32> // prints: ( 3, 4, 10, 12 )
  %a13 = arith.constant dense<[[[[1], [2]]]]> : tensor<1x1x2x1xi8>
  %r6 = tosa.transpose_conv2d %a13, %a5, %a8, %a7, %a7 {out_pad = array<i64: 0, 0, -1, 1>, stride = array<i64: 1, 3>, acc_type = i32} : (tensor<1x1x2x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x5x1xi32>
  %flat6 = tensor.collapse_shape %r6 [[0, 1, 2, 3]] : tensor<1x1x5x1xi32> into tensor<5xi32>
  %v6 = vector.transfer_read %flat6[%c0], %pad_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %v6 : vector<5xi32> // prints: ( 1, 0, 20, 2, 0 )
  return
}

// -----

// The padding of a pool does not count. An average of integers rounds halves away from zero.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[[[[0xFF800000], [0x7FC00000], [1.0]]]]> : tensor<1x1x3x1xf32>
  %r0 = tosa.max_pool2d %a0 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x3x1xf32>) -> tensor<1x1x3x1xf32>
  %flat0 = tensor.collapse_shape %r0 [[0, 1, 2, 3]] : tensor<1x1x3x1xf32> into tensor<3xf32>
  %pad_f32 = ub.poison : f32
  %v0 = vector.transfer_read %flat0[%c0], %pad_f32 : tensor<3xf32>, vector<3xf32>
  vector.print %v0 : vector<3xf32> // prints: ( -inf, nan, nan )
  %r1 = tosa.max_pool2d %a0 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>, nan_mode = IGNORE} : (tensor<1x1x3x1xf32>) -> tensor<1x1x3x1xf32>
  %flat1 = tensor.collapse_shape %r1 [[0, 1, 2, 3]] : tensor<1x1x3x1xf32> into tensor<3xf32>
  %v1 = vector.transfer_read %flat1[%c0], %pad_f32 : tensor<3xf32>, vector<3xf32>
  vector.print %v1 : vector<3xf32> // prints: ( -inf, -inf, 1 )
  %a1 = arith.constant dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>
  %a2 = arith.constant dense<0.0> : tensor<1xf32>
  %r2 = tosa.avg_pool2d %a1, %a2, %a2 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  %flat2 = tensor.collapse_shape %r2 [[0, 1, 2, 3]] : tensor<1x1x3x1xf32> into tensor<3xf32>
  %v2 = vector.transfer_read %flat2[%c0], %pad_f32 : tensor<3xf32>, vector<3xf32>
  vector.print %v2 : vector<3xf32> // prints: ( 1, 1.5, 2 )
  %a3 = arith.constant dense<[[[[1], [2], [-1], [-2]]]]> : tensor<1x1x4x1xi8>
  %a4 = arith.constant dense<0> : tensor<1xi8>
  %a5 = arith.constant dense<10> : tensor<1xi8>
  %r3 = tosa.avg_pool2d %a3, %a4, %a5 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 2>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x2x1xi8>
  %flat3 = tensor.collapse_shape %r3 [[0, 1, 2, 3]] : tensor<1x1x2x1xi8> into tensor<2xi8>
  %pad_i8 = ub.poison : i8
  %v3 = vector.transfer_read %flat3[%c0], %pad_i8 : tensor<2xi8>, vector<2xi8>
  vector.print %v3 : vector<2xi8> // prints: ( 12, 8 )
  return
}

// -----

// A sample before the first element takes that element. Integer weights add up to the scale.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[[[[10], [20]]]]> : tensor<1x1x2x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a3 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a3 {mode = BILINEAR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x5x1xi32>
  %flat0 = tensor.collapse_shape %r0 [[0, 1, 2, 3]] : tensor<1x1x5x1xi32> into tensor<5xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %flat0[%c0], %pad_i32 : tensor<5xi32>, vector<5xi32>
  vector.print %v0 : vector<5xi32> // prints: ( 20, 20, 30, 40, 40 )
  %r1 = tosa.resize %a0, %a1, %a2, %a3 {mode = NEAREST_NEIGHBOR} : (tensor<1x1x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x5x1xi8>
  %flat1 = tensor.collapse_shape %r1 [[0, 1, 2, 3]] : tensor<1x1x5x1xi8> into tensor<5xi8>
  %pad_i8 = ub.poison : i8
  %v1 = vector.transfer_read %flat1[%c0], %pad_i8 : tensor<5xi8>, vector<5xi8>
  vector.print %v1 : vector<5xi8> // prints: ( 10, 10, 20, 20, 20 )
  %a4 = arith.constant dense<[[[[10.0], [20.0]]]]> : tensor<1x1x2x1xf32>
  %r2 = tosa.resize %a4, %a1, %a2, %a3 {mode = BILINEAR} : (tensor<1x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x5x1xf32>
  %flat2 = tensor.collapse_shape %r2 [[0, 1, 2, 3]] : tensor<1x1x5x1xf32> into tensor<5xf32>
  %pad_f32 = ub.poison : f32
  %v2 = vector.transfer_read %flat2[%c0], %pad_f32 : tensor<5xf32>, vector<5xf32>
  vector.print %v2 : vector<5xf32> // prints: ( 10, 10, 15, 20, 20 )
  return
}

// -----

// The transform of [0, 1, 0, 0] is [1, -i, -1, i]. The inverse one turns the other way.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[[0.0, 1.0, 0.0, 0.0]]]> : tensor<1x1x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x1x4xf32>
  %half:2 = tosa.rfft2d %x : (tensor<1x1x4xf32>) -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>)
  %a = tensor.extract %half#1[%c0, %c0, %c1] : tensor<1x1x3xf32>
  vector.print %a : f32 // prints: -1
  %back:2 = tosa.fft2d %x, %zeros {inverse = true} : (tensor<1x1x4xf32>, tensor<1x1x4xf32>) -> (tensor<1x1x4xf32>, tensor<1x1x4xf32>)
  %b = tensor.extract %back#1[%c0, %c0, %c1] : tensor<1x1x4xf32>
  vector.print %b : f32 // prints: 1
  return
}

// -----

// The sizes of a transform are powers of two.
func.func @main() {
  %x = arith.constant dense<1.0> : tensor<1x1x3xf32>
  %r:2 = tosa.rfft2d %x : (tensor<1x1x3xf32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>) // error: not a power of two
  return
}

// -----

// Adding the bias must not overflow.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = arith.constant dense<[[[[10], [1]]]]> : tensor<1x1x2x1xi8>
  %a2 = arith.constant dense<[2147483647]> : tensor<1xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.conv2d %a0, %a1, %a2, %a3, %a3 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x1xi32> // error: the result overflows
  return
}

// -----

// The stride divides the room for the window.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = arith.constant dense<[[[[10], [1]]]]> : tensor<1x1x2x1xi8>
  %a2 = arith.constant dense<[0]> : tensor<1xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.conv2d %a0, %a1, %a2, %a3, %a3 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 3>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x?x1xi32> // error: the last window does not end
  return
}

// -----

// The window fits into the padded input.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = arith.constant dense<[[[[10], [1]]]]> : tensor<1x1x2x1xi8>
  %a2 = arith.constant dense<[0]> : tensor<1xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.conv2d %a0, %a1, %a2, %a3, %a3 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 4>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x?x1xi32> // error: the result would have no elements
  return
}

// -----

// The weights have the channels of the input.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = arith.constant dense<1> : tensor<1x1x1x2xi8>
  %a1_ = tensor.cast %a1 : tensor<1x1x1x2xi8> to tensor<1x1x1x?xi8>
  %a2 = arith.constant dense<[0]> : tensor<1xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.conv2d %a0, %a1_, %a2, %a3, %a3 {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x1x?xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x4x1xi32> // error: differ in their number of channels
  return
}

// -----

// Negative padding leaves a part of the kernel.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = arith.constant dense<[[[[10], [1]]]]> : tensor<1x1x2x1xi8>
  %a2 = arith.constant dense<[0]> : tensor<1xi32>
  %a3 = arith.constant dense<0> : tensor<1xi8>
  %r0 = tosa.transpose_conv2d %a0, %a1, %a2, %a3, %a3 {out_pad = array<i64: 0, 0, -2, 0>, stride = array<i64: 1, 1>, acc_type = i32} : (tensor<1x1x4x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x?x1xi32> // error: the padding removes a whole kernel
  return
}

// -----

// No window of a pool lies in the padding.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %r0 = tosa.max_pool2d %a0 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 2, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x4x1xi8>) -> tensor<1x1x?x1xi8> // error: the padding is not smaller than the kernel
  return
}

// -----

// A scale is positive.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a2 {mode = BILINEAR} : (tensor<1x1x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32> // error: the scale is out of range
  return
}

// -----

// An offset goes back by at most one element.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, -2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a3 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a3 {mode = BILINEAR} : (tensor<1x1x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32> // error: the offset is out of range
  return
}

// -----

// A border is less than one element.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a3 = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a3 {mode = BILINEAR} : (tensor<1x1x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32> // error: the border is out of range
  return
}

// -----

// An image has fewer than 16384 columns.
func.func @main() {
  %a0 = arith.constant dense<1> : tensor<1x1x9x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 2048, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a2 {mode = BILINEAR} : (tensor<1x1x9x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32> // error: the image is too large
  return
}

// -----

// The samples end on the border.
func.func @main() {
  %a0 = arith.constant dense<[[[[1], [2], [3], [4]]]]> : tensor<1x1x4x1xi8>
  %a1 = tosa.const_shape {values = dense<[1, 1, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a2 = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.resize %a0, %a1, %a2, %a2 {mode = BILINEAR} : (tensor<1x1x4x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32> // error: the last sample does not lie on the border
  return
}
