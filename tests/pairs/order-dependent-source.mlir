// VERDICT: unsupported
// SAYS: depends on the order
// TARGET: subi => addi
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = scf.parallel (%i) = (%c0) to (%c5) step (%c1) init (%c5) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.subi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  return %r : index
}
