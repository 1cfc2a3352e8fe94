// VERDICT: wrong-result
// SAYS: result 0 is 4 in the source and 2 in the target
// TARGET: vector<[2]xindex> => vector<2xindex>
func.func @f() -> index {
  %step = vector.step : vector<[4]xindex>
  %half = vector.scalable.extract %step[2] : vector<[2]xindex> from vector<[4]xindex>
  %first = vector.extract %half[0] : index from vector<[2]xindex>
  return %first : index
}
