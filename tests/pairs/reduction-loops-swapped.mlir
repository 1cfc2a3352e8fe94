// Passes may reorder reduction loops, and this payload depends on their order.
// TARGET: -> (i, j)> => -> (j, i)>
// VERDICT: unsupported
// SAYS: several linalg loops
func.func @f(%a: tensor<3x3xi32>, %o: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%a : tensor<3x3xi32>) outs(%o : tensor<i32>) {
  ^bb0(%x: i32, %s: i32):
    %twice = arith.addi %s, %s : i32
    %t = arith.addi %x, %twice : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
