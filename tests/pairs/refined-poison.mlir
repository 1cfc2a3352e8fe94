// VERDICT: agrees
// TARGET: return %poison, %x => return %x, %x
func.func @f(%x: i32) -> (i32, i32) {
  %poison = ub.poison : i32
  return %poison, %x : i32, i32
}
