// VERDICT: wrong-result
// SAYS: element [1] of result 0 is 2 in the source and 3 in the target
// TARGET: 0102" => 0103"
func.func @f() -> tensor<2xi8> {
  %cells = arith.constant dense_resource<cells> : tensor<2xi8>
  return %cells : tensor<2xi8>
}
{-# dialect_resources: { builtin: { cells: "0x010000000102" } } #-}
