// VERDICT: wrong-result
// SAYS: event 4 is "test.foo(3)" in the source and missing in the target
// TARGET: 0 to 4 => 0 to 3
func.func @f() {
  affine.for %i = 0 to 4 {
    "test.foo"(%i) : (index) -> ()
  }
  return
}
