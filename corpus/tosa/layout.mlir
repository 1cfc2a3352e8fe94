// A size of -1 follows from the others.
func.func @main() {
  %c0 = arith.constant 0 : index
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = arith.constant dense<[[7], [8]]> : tensor<2x1xi32>
  %r0 = tosa.concat %a0, %a1 {axis = 1 : i32} : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x4xi32>
  %flat0 = tensor.collapse_shape %r0 [[0, 1]] : tensor<2x4xi32> into tensor<8xi32>
  %pad_i32 = ub.poison : i32
  %v0 = vector.transfer_read %flat0[%c0], %pad_i32 : tensor<8xi32>, vector<8xi32>
  vector.print %v0 : vector<8xi32> // prints: ( 1, 2, 3, 7, 4, 5, 6, 8 )
  %a2 = tosa.const_shape {values = dense<[1, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %a3 = arith.constant dense<9> : tensor<1xi32>
  %r1 = tosa.pad %a0, %a2, %a3 : (tensor<2x3xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<3x4xi32>
  %flat1 = tensor.collapse_shape %r1 [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %v1 = vector.transfer_read %flat1[%c0], %pad_i32 : tensor<12xi32>, vector<12xi32>
  vector.print %v1 : vector<12xi32> // prints: ( 9, 9, 9, 9, 1, 2, 3, 9, 4, 5, 6, 9 )
  %a4 = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r2 = tosa.reshape %a0, %a4 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<3x2xi32>
  %flat2 = tensor.collapse_shape %r2 [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %v2 = vector.transfer_read %flat2[%c0], %pad_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %v2 : vector<6xi32> // prints: ( 1, 2, 3, 4, 5, 6 )
  %r3 = tosa.reverse %a0 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %flat3 = tensor.collapse_shape %r3 [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %v3 = vector.transfer_read %flat3[%c0], %pad_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %v3 : vector<6xi32> // prints: ( 3, 2, 1, 6, 5, 4 )
  %a5 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a6 = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r4 = tosa.slice %a0, %a5, %a6 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x2xi32>
  %flat4 = tensor.collapse_shape %r4 [[0, 1]] : tensor<1x2xi32> into tensor<2xi32>
  %v4 = vector.transfer_read %flat4[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v4 : vector<2xi32> // prints: ( 5, 6 )
  %a7 = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r5 = tosa.tile %a0, %a7 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<2x6xi32>
  %flat5 = tensor.collapse_shape %r5 [[0, 1]] : tensor<2x6xi32> into tensor<12xi32>
  %v5 = vector.transfer_read %flat5[%c0], %pad_i32 : tensor<12xi32>, vector<12xi32>
  vector.print %v5 : vector<12xi32> // prints: ( 1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6 )
  %r6 = tosa.transpose %a0 {perms = array<i32: 1, 0>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %flat6 = tensor.collapse_shape %r6 [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %v6 = vector.transfer_read %flat6[%c0], %pad_i32 : tensor<6xi32>, vector<6xi32>
  vector.print %v6 : vector<6xi32> // prints: ( 1, 4, 2, 5, 3, 6 )
  %a8 = arith.constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %a9 = arith.constant dense<[[2, 0]]> : tensor<1x2xi32>
  %r7 = tosa.gather %a8, %a9 : (tensor<1x3x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  %flat7 = tensor.collapse_shape %r7 [[0, 1, 2]] : tensor<1x2x1xi32> into tensor<2xi32>
  %v7 = vector.transfer_read %flat7[%c0], %pad_i32 : tensor<2xi32>, vector<2xi32>
  vector.print %v7 : vector<2xi32> // prints: ( 3, 1 )
  %a10 = arith.constant dense<[[[7], [8]]]> : tensor<1x2x1xi32>
  %r8 = tosa.scatter %a8, %a9, %a10 : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32>
  %flat8 = tensor.collapse_shape %r8 [[0, 1, 2]] : tensor<1x3x1xi32> into tensor<3xi32>
  %v8 = vector.transfer_read %flat8[%c0], %pad_i32 : tensor<3xi32>, vector<3xi32>
  vector.print %v8 : vector<3xi32> // prints: ( 8, 2, 7 )
  return
}

// -----

// Shapes are computed when the program runs. Here the tensor is reshaped to [(2 * 3 + 1) ceildiv 2 - 1, 2].
func.func @main() {
  %m = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>} : () -> tensor<2x3xi32>
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rows = tosa.dim %m {axis = 0 : i32} : (tensor<2x3xi32>) -> !tosa.shape<1>
  %columns = tosa.dim %m {axis = 1 : i32} : (tensor<2x3xi32>) -> !tosa.shape<1>
  %six = tosa.mul_shape %rows, %columns : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %seven = tosa.add_shape %six, %one : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %two = tosa.log2_floor_shape %seven : (!tosa.shape<1>) -> !tosa.shape<1>
  %four = tosa.div_ceil_shape %seven, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %three = tosa.sub_shape %four, %one : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %shape = tosa.concat_shape %three, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %r = tosa.reshape %m, %shape : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  %c1 = arith.constant 1 : index
  %e = tensor.extract %r[%c1, %c1] : tensor<?x?xi32>
  vector.print %e : i32 // prints: 4
  return
}

// -----

// A shape is not divided by 0.
func.func @main() {
  %a0 = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %a1 = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r0 = tosa.mod_shape %a0, %a1 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1> // error: an entry of a shape is out of range
  return
}

// -----

// The other sizes of a concatenation are equal.
func.func @main() {
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = arith.constant dense<[[7]]> : tensor<1x1xi32>
  %a1_ = tensor.cast %a1 : tensor<1x1xi32> to tensor<?x1xi32>
  %r0 = tosa.concat %a0, %a1_ {axis = 1 : i32} : (tensor<2x3xi32>, tensor<?x1xi32>) -> tensor<2x4xi32> // error: does not match
  return
}

// -----

// Padding is not negative.
func.func @main() {
  %a0 = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %a1 = tosa.const_shape {values = dense<[-2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a2 = arith.constant dense<0> : tensor<1xi32>
  %r0 = tosa.pad %a0, %a1, %a2 : (tensor<3xi32>, !tosa.shape<2>, tensor<1xi32>) -> tensor<?xi32> // error: the padding is negative
  return
}

// -----

// A reshape keeps the number of elements.
func.func @main() {
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.reshape %a0, %a1 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<?x4xi32> // error: another number of elements
  return
}

// -----

// A slice lies inside its input.
func.func @main() {
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %a2 = tosa.const_shape {values = dense<[1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.slice %a0, %a1, %a2 : (tensor<2x3xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3xi32> // error: slice
  return
}

// -----

// A tile has at least one copy.
func.func @main() {
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.tile %a0, %a1 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<2x?xi32> // error: the result would have no elements
  return
}

// -----

// A huge result meets the limit on memory.
func.func @main() {
  %a0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %a1 = tosa.const_shape {values = dense<[1, 4611686018427387904]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r0 = tosa.tile %a0, %a1 : (tensor<2x3xi32>, !tosa.shape<2>) -> tensor<2x?xi32> // inconclusive: memory
  return
}

// -----

// An unranked tensor has the rank that the op needs.
func.func @main() {
  %a0 = arith.constant dense<[1]> : tensor<1xi32>
  %a0_ = tensor.cast %a0 : tensor<1xi32> to tensor<*xi32>
  %r0 = tosa.transpose %a0_ {perms = array<i32: 1, 0>} : (tensor<*xi32>) -> tensor<*xi32> // error: the wrong rank
  return
}

// -----

// An index of a gather is in range.
func.func @main() {
  %a0 = arith.constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %a1 = arith.constant dense<[[3]]> : tensor<1x1xi32>
  %r0 = tosa.gather %a0, %a1 : (tensor<1x3x1xi32>, tensor<1x1xi32>) -> tensor<1x1x1xi32> // error: out of bounds
  return
}

// -----

// A scatter writes each element at most once.
func.func @main() {
  %a0 = arith.constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %a1 = arith.constant dense<[[0, 0]]> : tensor<1x2xi32>
  %a2 = arith.constant dense<7> : tensor<1x2x1xi32>
  %r0 = tosa.scatter %a0, %a1, %a2 : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32> // error: an index is repeated
  return
}
