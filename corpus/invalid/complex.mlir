func.func @f(%a: f32) {
  %0 = complex.exp %a : f32 // error: needs a complex number of floats
  return
}

// -----

func.func @f(%a: f32) {
  %0 = complex.create %a, %a : complex<f64> // error: a complex number of such floats
  return
}

// -----

func.func @f() {
  %0 = complex.constant [1.0 : f32] : complex<f32> // error: needs the two parts
  return
}

// -----

func.func @f(%a: complex<f32>) {
  %0 = complex.bitcast %a : complex<f32> to i32 // error: cannot cast
  return
}
