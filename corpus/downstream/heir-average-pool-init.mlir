// RUN: heir-opt %s --linalg-canonicalizations
// VERDICT: wrong-result
// The division moves into the filter, and the initial value is no longer divided.

#all = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
func.func @mean_of_pairs(%signal: tensor<1x1x4xf32>) -> tensor<1x1x2xf32> {
  %eight = arith.constant 8.0 : f32
  %two = arith.constant 2.0 : f32
  %window = arith.constant dense<0.0> : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x1x2xf32>
  %start = linalg.fill ins(%eight : f32) outs(%empty : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %sums = linalg.pooling_ncw_sum {dilations = dense<1> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
      ins(%signal, %window : tensor<1x1x4xf32>, tensor<2xf32>) outs(%start : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  %means = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%sums : tensor<1x1x2xf32>) outs(%empty : tensor<1x1x2xf32>) {
  ^bb0(%sum: f32, %unused: f32):
    %mean = arith.divf %sum, %two : f32
    linalg.yield %mean : f32
  } -> tensor<1x1x2xf32>
  return %means : tensor<1x1x2xf32>
}
