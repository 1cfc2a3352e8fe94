// VERDICT: race
// SAYS: have an order in the source only
// TARGET: affine.for %i = 0 to 3 => affine.parallel (%i) = (0) to (3)
func.func @main() {
  affine.for %i = 0 to 3 {
    %shown = affine.apply affine_map<(i) -> (i + 1)>(%i)
    vector.print %shown : index
  }
  return
}
