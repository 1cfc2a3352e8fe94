func.func @f(%a: tensor<4x4xf32>, %b: tensor<2x2x2x2xf32>) {
  %0 = linalg.pack %a inner_dims_pos = [0, 0] inner_tiles = [2, 2] into %b : tensor<4x4xf32> -> tensor<2x2x2x2xf32> // error: a dimension of its own
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>, %b: tensor<2x4x2xf32>) {
  %0 = linalg.pack %a outer_dims_perm = [0, 2] inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4x4xf32> -> tensor<2x4x2xf32> // error: needs a permutation
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<?x0xf32>) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [0] into %b : tensor<4xf32> -> tensor<?x0xf32> // error: positive tile sizes
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<4xf32>) {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2xf32> -> tensor<4xf32> // error: and then its tile sizes
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %b: tensor<5xf32>) {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x2xf32> -> tensor<5xf32> // error: cannot pack
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.softmax dimension(1) ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: names a dimension
  return
}
