// VERDICT: agrees
// TARGET: return %poison => return %x
func.func @f(%x: i32) -> i32 {
  %poison = ub.poison : i32
  return %poison : i32
}
