// VERDICT: unsupported
// SAYS: differs between lanes
// TARGET: return %seen => return %lane
func.func @f(%lane: index) -> index {
  %seen = gpu.warp_execute_on_lane_0(%lane)[32] -> (index) {
    gpu.yield %lane : index
  }
  return %seen : index
}
