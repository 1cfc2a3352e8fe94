// The tiles of the last row and column are padded, and the outer dimensions change places.
func.func @main() {
  %plain = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>
  %padding = arith.constant -1 : i32
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<2x2x2x2xi32>
  %packed = linalg.pack %plain padding_value(%padding : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
    inner_tiles = [2, 2] into %empty : tensor<3x3xi32> -> tensor<2x2x2x2xi32>
  %flat = tensor.collapse_shape %packed [[0, 1, 2, 3]] : tensor<2x2x2x2xi32> into tensor<16xi32>
  %all = vector.transfer_read %flat[%c0], %padding : tensor<16xi32>, vector<16xi32>
  vector.print %all : vector<16xi32> // prints: ( 1, 4, 2, 5, 7, -1, 8, -1, 3, 6, -1, -1, 9, -1, -1, -1 )
  %out = tensor.empty() : tensor<3x3xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 2] into %out
    : tensor<2x2x2x2xi32> -> tensor<3x3xi32>
  %rows = vector.transfer_read %back[%c0, %c0], %padding : tensor<3x3xi32>, vector<3x3xi32>
  vector.print %rows : vector<3x3xi32> // prints: ( ( 1, 2, 3 ), ( 4, 5, 6 ), ( 7, 8, 9 ) )
  return
}

// -----

// MLIR 19 has these ops in the tensor dialect.
func.func @main() {
  %plain = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %empty = tensor.empty(%c2, %c2) : tensor<?x?xi32>
  %packed = tensor.pack %plain inner_dims_pos = [0] inner_tiles = [%c2] into %empty : tensor<4xi32> -> tensor<?x?xi32>
  %last = tensor.extract %packed[%c1, %c1] : tensor<?x?xi32>
  vector.print %last : i32 // prints: 4
  return
}

// -----

func.func @main() {
  %plain = arith.constant dense<1> : tensor<5xi32>
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%c3, %c2) : tensor<?x?xi32>
  %packed = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [%c2] into %empty : tensor<5xi32> -> tensor<?x?xi32> // error: there is no `padding_value`
  return
}

// -----

// A whole tile of padding is not allowed.
func.func @main() {
  %plain = arith.constant dense<1> : tensor<4xi32>
  %zero = arith.constant 0 : i32
  %c3 = arith.constant 3 : index
  %empty = tensor.empty(%c3) : tensor<?x2xi32>
  %packed = linalg.pack %plain padding_value(%zero : i32) inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<4xi32> -> tensor<?x2xi32> // error: shape
  return
}

// -----

func.func @main() {
  %plain = arith.constant dense<1> : tensor<4xi32>
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%c0, %c0) : tensor<?x?xi32>
  %packed = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [%c0] into %empty : tensor<4xi32> -> tensor<?x?xi32> // error: a tile size is below 1
  return
}

// -----

func.func @main() {
  %packed = arith.constant dense<1> : tensor<2x2xi32>
  %c5 = arith.constant 5 : index
  %empty = tensor.empty(%c5) : tensor<?xi32>
  %plain = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %empty : tensor<2x2xi32> -> tensor<?xi32> // error: shape
  return
}

// -----

// Releases after MLIR 22 also pack buffers.
memref.global "private" constant @tiles : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %tiles = memref.get_global @tiles : memref<2x2xi32>
  %plain = memref.alloca() : memref<3xi32>
  linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %plain : memref<2x2xi32> -> memref<3xi32>
  %all = vector.load %plain[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %all : vector<3xi32> // prints: ( 1, 2, 3 )
  return
}

// -----

func.func @main() {
  %plain = memref.alloca() : memref<4xi32>
  %tiles = memref.expand_shape %plain [[0, 1]] output_shape [2, 2] : memref<4xi32> into memref<2x2xi32>
  linalg.pack %plain inner_dims_pos = [0] inner_tiles = [2] into %tiles : memref<4xi32> -> memref<2x2xi32> // error: overlap
  return
}

// -----

// The maximum is subtracted first, so large inputs do not overflow.
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %in = arith.constant dense<[[1000.0, 0.0], [1000.0, -1000.0]]> : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %out = linalg.softmax dimension(0) ins(%in : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %all = vector.transfer_read %out[%c0, %c0], %zero : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %all : vector<2x2xf32> // prints: ( ( 0.5, 1 ), ( 0.5, 0 ) )
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %in = arith.constant dense<1.0> : tensor<2xf32>
  %empty = tensor.empty(%c3) : tensor<?xf32>
  %out = linalg.softmax dimension(0) ins(%in : tensor<2xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32> // error: shape
  return
}

// -----

// (1 - 1) * (3 - 2) + (2 - 1) * (-4 - 2), and then the same product with no zero points.
func.func @main() {
  %c0 = arith.constant 0 : index
  %lhs = arith.constant dense<[[1, 2]]> : tensor<1x2xi8>
  %rhs = arith.constant dense<[[3], [-4]]> : tensor<2x1xi8>
  %init = arith.constant dense<100> : tensor<1x1xi32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %quantized = linalg.quantized_matmul ins(%lhs, %rhs, %one, %two : tensor<1x2xi8>, tensor<2x1xi8>, i32, i32)
    outs(%init : tensor<1x1xi32>) -> tensor<1x1xi32>
  %first = tensor.extract %quantized[%c0, %c0] : tensor<1x1xi32>
  vector.print %first : i32 // prints: 94
  %plain = linalg.contract
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%lhs, %rhs : tensor<1x2xi8>, tensor<2x1xi8>) outs(%init : tensor<1x1xi32>) -> tensor<1x1xi32>
  %second = tensor.extract %plain[%c0, %c0] : tensor<1x1xi32>
  vector.print %second : i32 // prints: 95
  return
}
