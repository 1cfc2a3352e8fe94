// The target reads a buffer that the source does not have.
// VERDICT: unsupported
// SAYS: another signature
// TARGET: binding = 0 => binding = 2
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4xi32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xi32>>
func.func @copy_row() {
  %n = "hal.interface.constant.load"() <{ordinal = 0 : index}> : () -> index
  %skip = arith.constant 8 : index
  %in = "hal.interface.binding.subspan"() <{binding = 0 : index, operandSegmentSizes = array<i32: 0, 0>}> : () -> !in
  %out = "hal.interface.binding.subspan"(%skip, %n) <{binding = 1 : index, operandSegmentSizes = array<i32: 1, 1>}> : (index, index) -> !out
  %row = "iree_tensor_ext.dispatch.tensor.load"(%in) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, static_offsets = array<i64: 1, 0>, static_sizes = array<i64: 1, 4>, static_strides = array<i64: 1, 1>}> : (!in) -> tensor<4xi32>
  "iree_tensor_ext.dispatch.tensor.store"(%row, %out, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0>, static_offsets = array<i64: 1>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (tensor<4xi32>, !out, index) -> ()
  return
}
