// VERDICT: wrong-result
// SAYS: -inf in the source
// TARGET: 0xFF800000 => -3.0e38
func.func @f(%values: vector<4xf32>) -> f32 {
  %identity = arith.constant 0xFF800000 : f32
  %largest = vector.reduction <maximumf>, %values, %identity : vector<4xf32> into f32
  return %largest : f32
}
