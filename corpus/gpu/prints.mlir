// Barriers order the prints of different threads, and launches those of the host.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  vector.print %c40 : index  // prints: 40
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %is_last = arith.cmpi eq, %tx, %c39 : index
    scf.if %is_last {
      %large = arith.constant -5000000000 : i64
      %half = arith.constant 0.25 : f16
      gpu.printf "thread %d has %d and %.2f\n", %tx, %large, %half : index, i64, f16  // prints: thread 39 has -5000000000 and 0.25
    }
    gpu.barrier
    %is_second = arith.cmpi eq, %tx, %c1 : index
    scf.if %is_second {
      %pair = arith.constant dense<[[1.5], [-2.0]]> : vector<2x1xf64>
      vector.print %pair : vector<2x1xf64>  // prints: ( ( 1.5 ), ( -2 ) )
    }
    gpu.terminator
  }
  vector.print %c1 : index  // prints: 1
  return
}
// -----
// NOT-ON: gpu => a print that does not end its line
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "one "
    gpu.printf "line\n"  // prints: one line
    gpu.terminator
  }
  return
}
