// VERDICT: wrong-result
// SAYS: result 0
// TARGET: [%c0, %c1] => [%c1, %c0]
func.func @f(%t: tensor<?x?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c0, %c1] : tensor<?x?xi64>
  return %x : i64
}
