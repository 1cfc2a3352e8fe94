// VERDICT: agrees
// TARGET: -> tensor<4xi32> { => {
// TARGET: tensor<4xi32> => memref<4xi32>
// TARGET: %r = tensor.insert %x into %t[%one] => affine.store %x, %t[1]
// TARGET: return %r : memref<4xi32> => return
func.func @f(%x: i32, %unused: tensor<4xi32>, %t: tensor<4xi32>) -> tensor<4xi32> {
  %one = arith.constant 1 : index
  %r = tensor.insert %x into %t[%one] : tensor<4xi32>
  return %r : tensor<4xi32>
}
