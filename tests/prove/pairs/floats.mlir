// Operands may change places.
// TARGET: %x, %y => %y, %x
// VERDICT: proved
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  return %r : f32
}

// -----
// A reordered sum holds only for reals.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: proved-as-reals
// SAYS: rounding ignored
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  return %r : f32
}

// -----
// A reordered maximum is exact.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: proved
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.maximumf %x, %y : f32
  %r = arith.maximumf %s, %z : f32
  return %r : f32
}

// -----
// Adding zero changes -0.0.
// TARGET: return %r => return %x
// VERDICT: wrong-result
func.func @f(%x: f32) -> f32 {
  %c = arith.constant 0.0 : f32
  %r = arith.addf %x, %c : f32
  return %r : f32
}

// -----
// Adding -0.0 changes nothing.
// TARGET: return %r => return %x
// VERDICT: proved
// SOLVER: proved-as-reals
func.func @f(%x: f32) -> f32 {
  %c = arith.constant -0.0 : f32
  %r = arith.addf %x, %c : f32
  return %r : f32
}

// -----
// An infinity does not cancel.
// TARGET: return %r => return %c
// VERDICT: wrong-result
func.func @f(%x: f32) -> f32 {
  %c = arith.constant 0.0 : f32
  %r = arith.subf %x, %x : f32
  return %r : f32
}

// -----
// Reals do not reach through a comparison.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: unknown
func.func @f(%x: f32, %y: f32, %z: f32) -> i1 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  %c = arith.cmpf olt, %r, %y : f32
  return %c : i1
}

// -----
// Nor through a conversion.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: unknown
func.func @f(%x: f64, %y: f64, %z: f64) -> f32 {
  %s = arith.addf %x, %y : f64
  %r = arith.addf %s, %z : f64
  %c = arith.truncf %r : f64 to f32
  return %c : f32
}

// -----
// A flag that allows another rounding is not exact.
// TARGET: %x, %y => %x, %y fastmath<reassoc>
// VERDICT: proved-as-reals
// SOLVER: proved-as-reals
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  return %r : f32
}

// -----
// Dropping it is.
// TARGET:  fastmath<fast> =>
// VERDICT: proved
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y fastmath<fast> : f32
  %r = arith.addf %s, %z fastmath<fast> : f32
  return %r : f32
}

// -----
// A new `nnan` makes poison.
// TARGET: %x, %y => %x, %y fastmath<nnan>
// VERDICT: new-ub
func.func @f(%x: f32, %y: f32, %z: f32) -> f32 {
  %s = arith.addf %x, %y : f32
  %r = arith.addf %s, %z : f32
  return %r : f32
}
