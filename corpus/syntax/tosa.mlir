// Enums are bare keywords, and the regions of a branch declare their arguments again.
module {
  func.func @f(%arg0: tensor<1x4x4x2xi8>, %arg1: tensor<i1>, %arg2: tensor<2x2xf32>, %arg3: i32, %arg4: i8) {
    %0 = tosa.cond_if %arg1 : tensor<i1> -> tensor<2x2xf32> {
      tosa.yield %arg2 : tensor<2x2xf32>
    } else {
      tosa.yield %arg2 : tensor<2x2xf32>
    }
    %1 = tosa.cond_if %arg1 (%arg5 = %arg2) : tensor<i1> (tensor<2x2xf32>) -> tensor<2x2xf32> {
    ^bb0(%arg5: tensor<2x2xf32>):
      tosa.yield %arg5 : tensor<2x2xf32>
    } else {
    ^bb0(%arg5: tensor<2x2xf32>):
      tosa.yield %arg5 : tensor<2x2xf32>
    }
    %2 = tosa.while_loop (%arg5 = %arg2) : (tensor<2x2xf32>) -> tensor<2x2xf32> {
      tosa.yield %arg1 : tensor<i1>
    } do {
    ^bb0(%arg5: tensor<2x2xf32>):
      tosa.yield %arg5 : tensor<2x2xf32>
    }
    %3 = tosa.apply_scale %arg3, %arg3, %arg4 {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
    %4 = tosa.maximum %arg2, %arg2 {nan_mode = IGNORE} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %5 = tosa.const_shape  {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
    %6 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %8 = tosa.dim %arg2 {axis = 0 : i32} : (tensor<2x2xf32>) -> !tosa.shape<1>
    %9 = tosa.resize %arg0, %5, %6, %6 {mode = NEAREST_NEIGHBOR} : (tensor<1x4x4x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x2xi8>
    return
  }
}
