// VERDICT: wrong-result
// SAYS: element [0] of result 0
// TARGET: return %a => return %b
func.func @f(%a: vector<4xi8>, %b: vector<4xi8>) -> vector<4xi8> {
  return %a : vector<4xi8>
}
