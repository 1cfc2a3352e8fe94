// VERDICT: agrees
// TARGET: (%i) = (%zero) to (%n) step (%one) { // outer => (%i, %j) = (%zero, %zero) to (%n, %n) step (%one, %step) {
// TARGET: scf.parallel (%j) = (%zero) to (%n) step (%step) { => scf.if %always {
func.func @f(%n: index, %step: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %always = arith.constant true
  scf.parallel (%i) = (%zero) to (%n) step (%one) { // outer
    scf.parallel (%j) = (%zero) to (%n) step (%step) {
      "my.work"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
