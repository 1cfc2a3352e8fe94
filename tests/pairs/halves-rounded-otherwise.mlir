// TARGET: math.roundeven => math.round
// VERDICT: wrong-result
func.func @f(%x: vector<2xf64>) -> vector<2xf64> {
  %y = math.roundeven %x : vector<2xf64>
  return %y : vector<2xf64>
}
