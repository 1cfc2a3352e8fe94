// VERDICT: unsupported
// SAYS: outside a launch
// TARGET: return %seen => return %c0
func.func @f(%lane: index) -> index {
  %c0 = arith.constant 0 : index
  %block = gpu.block_id x
  %seen = gpu.warp_execute_on_lane_0(%lane)[32] -> (index) {
    gpu.yield %block : index
  }
  return %seen : index
}
