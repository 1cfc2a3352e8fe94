// Types, ranks and shapes.
func.func @f(%x: i8) {
  %y = arith.extsi %x : i8 to i8 // error: cannot cast i8 to i8
  return
}

// -----

func.func @f(%a: memref<4x4xi8>, %n: index) {
  %x = memref.load %a[%n] : memref<4x4xi8> // error: has 1 indices
  return
}

// -----

func.func @f() {
  %a = memref.alloc() : memref<?xi8> // error: each dynamic size
  return
}

// -----

func.func @f(%t: tensor<4xi8>) {
  %s = tensor.extract_slice %t[3] [2] [1] : tensor<4xi8> to tensor<2xi8> // error: out of bounds
  return
}

// -----

func.func @f(%v: vector<4xi8>) {
  %x = vector.reduction <maximumf>, %v : vector<4xi8> into i8 // error: cannot combine
  return
}

// -----

func.func @f(%v: vector<4xi8>) {
  %x = vector.shape_cast %v : vector<4xi8> to vector<3xi8> // error: has 4 elements
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  linalg.matmul ins(%a, %a : memref<2x3xf32>, memref<2x3xf32>) outs(%a : memref<2x3xf32>) // error: has sizes 3 and 2
  return
}
