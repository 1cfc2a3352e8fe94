// VERDICT: wrong-result
// SAYS: the same events come in another order
// TARGET: (%i, %j) => (%j, %i)
func.func @f() {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      "test.foo"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
