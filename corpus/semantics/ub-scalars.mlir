// Division by zero.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %k0 = arith.constant 0 : i32
  %q = arith.divsi %k7, %k0 : i32 // error: division by zero
  vector.print %q : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %k2 = arith.constant 2 : i32
  %q = arith.divsi %k7, %k2 : i32
  vector.print %q : i32 // prints: 3
  return
}

// -----

// The remainder of the smallest integer by -1.
func.func @main() {
  %km2147483648 = arith.constant -2147483648 : i32
  %km1 = arith.constant -1 : i32
  %q = arith.remsi %km2147483648, %km1 : i32 // error: smallest integer
  vector.print %q : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %km2147483647 = arith.constant -2147483647 : i32
  %km1 = arith.constant -1 : i32
  %q = arith.remsi %km2147483647, %km1 : i32
  vector.print %q : i32 // prints: 0
  return
}

// -----

// A poison divisor could be zero.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %k32 = arith.constant 32 : i32
  %k7 = arith.constant 7 : i32
  %d = arith.shli %k1, %k32 : i32
  %q = arith.divui %k7, %d : i32 // error: the divisor is poison
  vector.print %q : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %k31 = arith.constant 31 : i32
  %k7 = arith.constant 7 : i32
  %d = arith.shli %k1, %k31 : i32
  %q = arith.divui %k7, %d : i32
  vector.print %q : i32 // prints: 0
  return
}

// -----

// Printing poison.
func.func @main() {
  %k2147483647 = arith.constant 2147483647 : i32
  %k1 = arith.constant 1 : i32
  %s = arith.addi %k2147483647, %k1 overflow<nsw> : i32
  vector.print %s : i32 // error: the printed value is poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k2147483647 = arith.constant 2147483647 : i32
  %k1 = arith.constant 1 : i32
  %s = arith.addi %k2147483647, %k1 overflow<nuw> : i32
  vector.print %s : i32 // prints: -2147483648
  return
}

// -----

// Branching on poison. A select ignores the operand that it does not choose.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %p = ub.poison : i1
  %t = arith.constant true
  %f = arith.constant false
  %b = arith.select %t, %p, %t : i1
  scf.if %b { // error: the condition is poison
    vector.print %k1 : i32
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %p = ub.poison : i1
  %t = arith.constant true
  %f = arith.constant false
  %b = arith.select %f, %p, %t : i1
  scf.if %b {
    vector.print %k1 : i32 // prints: 1
  }
  return
}

// -----

// A float out of range converts to poison.
func.func @main() {
  %c126 = arith.constant 126 : index
  %c1 = arith.constant 1 : index
  %f128 = arith.constant 128.0 : f32
  %i = arith.fptosi %f128 : f32 to i8
  %n = arith.index_cast %i : i8 to index
  scf.for %j = %c126 to %n step %c1 { // error: the upper bound is poison
    vector.print %j : index
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c126 = arith.constant 126 : index
  %c1 = arith.constant 1 : index
  %f127 = arith.constant 127.0 : f32
  %i = arith.fptosi %f127 : f32 to i8
  %n = arith.index_cast %i : i8 to index
  scf.for %j = %c126 to %n step %c1 {
    vector.print %j : index // prints: 126
  }
  return
}

// -----

// nnan makes a NaN poison.
func.func @main() {
  %f0 = arith.constant 0.0 : f32
  %q = arith.divf %f0, %f0 fastmath<nnan> : f32
  %n = arith.cmpf uno, %q, %q : f32
  vector.print %n : i1 // error: the printed value is poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %f0 = arith.constant 0.0 : f32
  %q = arith.divf %f0, %f0 fastmath<ninf> : f32
  %n = arith.cmpf uno, %q, %q : f32
  vector.print %n : i1 // prints: 1
  return
}

// -----

// An affine divisor must be positive.
func.func @main() {
  %cm7 = arith.constant -7 : index
  %cm2 = arith.constant -2 : index
  %q = affine.apply affine_map<(d)[s] -> (d ceildiv s)>(%cm7)[%cm2] // error: not positive
  %w = arith.index_cast %q : index to i64
  vector.print %w : i64
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %cm7 = arith.constant -7 : index
  %c2 = arith.constant 2 : index
  %q = affine.apply affine_map<(d)[s] -> (d ceildiv s)>(%cm7)[%c2]
  %w = arith.index_cast %q : index to i64
  vector.print %w : i64 // prints: -3
  return
}

// -----

// Affine arithmetic is exact.
func.func @main() {
  %c4611686018427387903 = arith.constant 4611686018427387903 : index
  %q = affine.apply affine_map<(d) -> (d * 3)>(%c4611686018427387903) // error: overflows
  vector.print %q : index
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c4611686018427387903 = arith.constant 4611686018427387903 : index
  %q = affine.apply affine_map<(d) -> (d * 2)>(%c4611686018427387903)
  vector.print %q : index // prints: 9223372036854775806
  return
}

// -----

// A step must be positive, even with no trips.
func.func @main() {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  scf.for %i = %c4 to %c0 step %c0 { // error: step of 0
  }
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  scf.for %i = %c4 to %c0 step %c1 {
  }
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// The last increment overflows.
func.func @main() {
  %lower = arith.constant 120 : i8
  %upper = arith.constant 127 : i8
  %step = arith.constant 10 : i8
  scf.for %i = %lower to %upper step %step : i8 { // error: induction variable overflows
    vector.print %i : i8
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %lower = arith.constant 120 : i8
  %upper = arith.constant 127 : i8
  %step = arith.constant 10 : i8
  scf.for unsigned %i = %lower to %upper step %step : i8 {
    vector.print %i : i8 // prints: 120
  }
  return
}

// -----

// A failed assertion.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %ok = arith.cmpi slt, %k1, %k1 : i32
  cf.assert %ok, "too small" // error: too small
  vector.print %ok : i1
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %ok = arith.cmpi slt, %k1, %k2 : i32
  cf.assert %ok, "too small"
  vector.print %ok : i1 // prints: 1
  return
}

// -----

// Unreachable code.
func.func @main() {
  %b = arith.constant true
  cf.cond_br %b, ^dead, ^live
^dead:
  ub.unreachable // error: unreachable
^live:
  vector.print %b : i1
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %b = arith.constant false
  cf.cond_br %b, ^dead, ^live
^dead:
  ub.unreachable
^live:
  vector.print %b : i1 // prints: 0
  return
}

// -----

// A disjoint linearization promises digits in range.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %l = affine.linearize_index disjoint [%c1, %c4] by (2, 4) : index // error: outside its basis
  vector.print %l : index
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %l = affine.linearize_index disjoint [%c1, %c3] by (2, 4) : index
  vector.print %l : index // prints: 7
  return
}
