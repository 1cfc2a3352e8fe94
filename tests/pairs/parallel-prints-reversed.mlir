// VERDICT: agrees
// TARGET: i + 1 => 3 - i
func.func @main() {
  affine.parallel (%i) = (0) to (3) {
    %shown = affine.apply affine_map<(i) -> (i + 1)>(%i)
    vector.print %shown : index
  }
  return
}
