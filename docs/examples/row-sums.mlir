// The sum of each row.
func.func @row_sums(%x: tensor<3x4xf32>) -> tensor<3x1xf32> {
  %sums = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<3x4xf32>) -> tensor<3x1xf32>
  return %sums : tensor<3x1xf32>
}
