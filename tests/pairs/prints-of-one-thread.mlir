// VERDICT: agrees
// TARGET: affine.for %i = 0 to 1 => affine.parallel (%i) = (0) to (1)
func.func @main() {
  affine.for %i = 0 to 1 {
    affine.for %j = 0 to 3 {
      vector.print %j : index
    }
  }
  return
}
