// VERDICT: new-ub
// SAYS: poison in the target
// TARGET: return %x => return %poison
func.func @f(%x: i32) -> i32 {
  %poison = ub.poison : i32
  return %x : i32
}
