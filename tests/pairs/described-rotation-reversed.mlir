// A rotation to the right is another.
// VERDICT: wrong-result
// TARGET: constant 3 => constant -3
!s = !secret.secret<tensor<2x4xi8>>
func.func @rotate(%s: !s) -> !s {
  %r = "secret.generic"(%s) ({
  ^bb0(%t: tensor<2x4xi8>):
    %by = arith.constant 3 : i32
    %u = "tensor_ext.rotate"(%t, %by) : (tensor<2x4xi8>, i32) -> tensor<2x4xi8>
    %v = "mgmt.relinearize"(%u) : (tensor<2x4xi8>) -> tensor<2x4xi8>
    "secret.yield"(%v) : (tensor<2x4xi8>) -> ()
  }) : (!s) -> !s
  return %r : !s
}
