// VERDICT: wrong-result
// SAYS: result 0 is 28 in the source and 6 in the target
// TARGET: [4] => 4
func.func @f() -> index {
  %step = vector.step : vector<[4]xindex>
  %sum = vector.reduction <add>, %step : vector<[4]xindex> into index
  return %sum : index
}
