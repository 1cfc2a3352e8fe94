// The iterations all update one element.
// TARGET: "reduction" => "parallel"
// VERDICT: race
func.func @f(%a: tensor<4xi32>, %o: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%a : tensor<4xi32>) outs(%o : tensor<i32>) {
  ^bb0(%x: i32, %s: i32):
    %t = arith.addi %x, %s : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}
