// A region that gets buffers gives its results through them.
// VERDICT: wrong-result
// SAYS: of result 0
// TARGET: arith.addi => arith.subi
!ro = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xi32>>
!wo = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xi32>>
func.func @double(%t: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %r = "flow.dispatch.workgroups"(%t, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 2, 1, 1>, tied_operands = [-1 : index]}> ({
  ^bb0(%in: !ro, %m: index, %out: !wo):
    %v = "iree_tensor_ext.dispatch.tensor.load"(%in, %m, %m) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (!ro, index, index) -> tensor<?xi32>
    %w = arith.addi %v, %v : tensor<?xi32>
    "iree_tensor_ext.dispatch.tensor.store"(%w, %out, %m, %m) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 1, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: -9223372036854775808>, static_strides = array<i64: 1>}> : (tensor<?xi32>, !wo, index, index) -> ()
    "flow.return"() : () -> ()
  }, {
  }) : (tensor<?xi32>, index, index, index) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
