func.func @f(%a: f32) {
  %0 = tosa.abs %a : (f32) -> f32 // error: needs tensors
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<2xi32>) {
  %0 = tosa.add %a, %b : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32> // error: one element type
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  %0 = tosa.add %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32> // error: cannot broadcast
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  %0 = tosa.exp %a : (tensor<2xf32>) -> tensor<3xf32> // error: to have one shape
  return
}

// -----

func.func @f(%a: tensor<2xi8>) {
  %0 = tosa.logical_not %a : (tensor<2xi8>) -> tensor<2xi8> // error: needs a tensor of i1
  return
}

// -----

func.func @f(%a: tensor<2xi32>, %s: tensor<2xi8>) {
  %0 = tosa.mul %a, %a, %s : (tensor<2xi32>, tensor<2xi32>, tensor<2xi8>) -> tensor<2xi32> // error: needs one element
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>, %i: tensor<2x2xi32>) {
  %0 = tosa.gather %a, %i : (tensor<2x2xf32>, tensor<2x2xi32>) -> tensor<2x2x2xf32> // error: needs a tensor of rank 3
  return
}

// -----

func.func @f(%a: tensor<2x2x2xf32>, %i: tensor<2x2xf32>) {
  %0 = tosa.gather %a, %i : (tensor<2x2x2xf32>, tensor<2x2xf32>) -> tensor<2x2x2xf32> // error: needs a tensor of integers
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  %0 = tosa.reshape %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> // error: needs a !tosa.shape
  return
}

// -----

func.func @f(%a: tensor<2xf32>, %s: !tosa.shape<2>) {
  %0 = tosa.tile %a, %s : (tensor<2xf32>, !tosa.shape<2>) -> tensor<2xf32> // error: needs !tosa.shape<1>
  return
}

// -----

func.func @f(%a: !tosa.shape<1>, %b: !tosa.shape<2>) {
  %0 = tosa.add_shape %a, %b : (!tosa.shape<1>, !tosa.shape<2>) -> !tosa.shape<1> // error: needs shapes of one length
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  %0 = tosa.reverse %a {axis = 1 : i32} : (tensor<2xf32>) -> tensor<2xf32> // error: has no axis 1
  return
}

// -----

func.func @f(%a: tensor<2x2xf32>) {
  %0 = tosa.transpose %a {perms = array<i32: 0, 2>} : (tensor<2x2xf32>) -> tensor<2x2xf32> // error: needs a permutation
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  %0 = tosa.clamp %a {min_val = 0 : i32, max_val = 1 : i32} : (tensor<2xf32>) -> tensor<2xf32> // error: needs a number of type f32
  return
}

// -----

func.func @f() {
  %0 = "tosa.const"() {values = dense<1> : tensor<2xi8>} : () -> tensor<2xi32> // error: cannot make
  return
}

// -----

func.func @f() {
  %0 = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<3> // error: cannot make
  return
}

// -----

func.func @f(%a: tensor<1x1x1x1xf32>) {
  %0 = tosa.max_pool2d %a {kernel = array<i64: 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> // error: needs 2 entries in `kernel`
  return
}

// -----

func.func @f(%a: tensor<1x1x1x1xf32>) {
  %0 = tosa.max_pool2d %a {kernel = array<i64: 1, 1>, stride = array<i64: 0, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32> // error: an entry below 1 in `stride`
  return
}

// -----

func.func @f(%a: tensor<i1>) {
  %0 = tosa.cond_if %a : tensor<i1> -> tensor<i1> { // error: passes 0 values to 1 results
    tosa.yield %a : tensor<i1>
  } else {
  }
  return
}

// -----

func.func @f(%a: tensor<i32>) {
  %0 = tosa.while_loop (%x = %a) : (tensor<i32>) -> tensor<i32> { // error: needs one tensor of i1 as its condition
    tosa.yield %x : tensor<i32>
  } do {
  ^bb0(%x: tensor<i32>):
    tosa.yield %x : tensor<i32>
  }
  return
}
