// VERDICT: wrong-result
// SAYS: printed line 3 is "3" in the source and missing in the target
// TARGET: 0 to 3 => 0 to 2
func.func @main() {
  affine.for %i = 0 to 3 {
    %shown = affine.apply affine_map<(i) -> (i + 1)>(%i)
    vector.print %shown : index
  }
  return
}
