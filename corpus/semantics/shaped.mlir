// Views alias exactly.
memref.global "private" @m : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %k772 = arith.constant 772 : i32
  %m = memref.get_global @m : memref<2x3xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  %column = memref.subview %m[0, 1] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
  linalg.fill ins(%k0 : i32) outs(%column : memref<2xi32, strided<[3], offset: 1>>)
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  memref.store %k9, %turned[%c2, %c0] : memref<3x2xi32, strided<[1, 3]>>
  %v = vector.load %flat[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %v : vector<6xi32> // prints: ( 1, 0, 9, 4, 0, 6 )
  %bytes = memref.alloc() : memref<8xi8>
  %word = memref.view %bytes[%c4][] : memref<8xi8> to memref<1xi32>
  memref.store %k772, %word[%c0] : memref<1xi32>
  %byte = memref.load %bytes[%c5] : memref<8xi8>
  vector.print %byte : i8 // prints: 3
  return
}

// -----

// A tensor is a value: an update leaves the old one as it was.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %km1 = arith.constant -1 : i32
  %k0 = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %u = scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %t) -> tensor<3xi32> {
    %next = tensor.insert %k7 into %acc[%i] : tensor<3xi32>
    scf.yield %next : tensor<3xi32>
  }
  %both = tensor.concat dim(0) %t, %u : (tensor<3xi32>, tensor<3xi32>) -> tensor<6xi32>
  %padded = tensor.pad %both low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %km1 : i32
  } : tensor<6xi32> to tensor<7xi32>
  %v = vector.transfer_read %padded[%c0], %k0 : tensor<7xi32>, vector<7xi32>
  vector.print %v : vector<7xi32> // prints: ( -1, 1, 2, 3, 7, 7, 3 )
  return
}

// -----

// A mask follows the source, not the permuted vector; and poison stays in lanes that are masked off.
memref.global "private" @m : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %k0 = arith.constant 0 : i32
  %m = memref.get_global @m : memref<2x3xi32>
  %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %v = vector.transfer_read %m[%c0, %c0], %k0, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3xi32>, vector<3x2xi32>
  vector.print %v : vector<3x2xi32> // prints: ( ( 1, 0 ), ( 2, 0 ), ( 0, 0 ) )
  %poison = ub.poison : i32
  %three = vector.create_mask %c3 : vector<4xi1>
  %row = vector.mask %three { vector.transfer_read %m[%c1, %c0], %poison {in_bounds = [true]} : memref<2x3xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  %product = vector.mask %three { vector.reduction <mul>, %row : vector<4xi32> into i32 } : vector<4xi1> -> i32
  vector.print %product : i32 // prints: 120
  return
}

// -----

// A convolution with stride and dilation, a contraction that widens, and a TOSA reduction.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %in = arith.constant dense<[[[1], [2], [3], [4], [5], [6]]]> : tensor<1x6x1xi32>
  %filter = arith.constant dense<[[[10]], [[1]]]> : tensor<2x1x1xi32>
  %start = arith.constant dense<100> : tensor<1x2x1xi32>
  %out = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%in, %filter : tensor<1x6x1xi32>, tensor<2x1x1xi32>) outs(%start : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  %most = tosa.reduce_max %out {axis = 1 : i32} : (tensor<1x2x1xi32>) -> tensor<1x1x1xi32>
  %v = tensor.extract %most[%c0, %c0, %c0] : tensor<1x1x1xi32>
  vector.print %v : i32 // prints: 136
  %a = arith.constant dense<[100, -100]> : vector<2xi8>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
      %a, %a, %k1 : vector<2xi8>, vector<2xi8> into i32
  vector.print %dot : i32 // prints: 20001
  return
}
