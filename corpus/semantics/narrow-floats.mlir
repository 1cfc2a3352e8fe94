// Past its largest value a type gives infinity, or else NaN, or else that value.
func.func @main() {
  %x = arith.constant dense<[0.3, -5.0, 464.0, 465.0, -1.0e6, -1.0e-9]> : vector<6xf32>
  %e5m2 = arith.truncf %x : vector<6xf32> to vector<6xf8E5M2>
  %0 = arith.extf %e5m2 : vector<6xf8E5M2> to vector<6xf32>
  // prints: ( 0.3125, -5, 448, 448, -inf, -0 )
  vector.print %0 : vector<6xf32>
  %e4m3 = arith.truncf %x : vector<6xf32> to vector<6xf8E4M3FN>
  %1 = arith.extf %e4m3 : vector<6xf8E4M3FN> to vector<6xf32>
  // prints: ( 0.3125, -5, 448, nan, -nan, -0 )
  vector.print %1 : vector<6xf32>
  %fnuz = arith.truncf %x : vector<6xf32> to vector<6xf8E4M3FNUZ>
  %negated = arith.negf %fnuz : vector<6xf8E4M3FNUZ>
  %2 = arith.extf %negated : vector<6xf8E4M3FNUZ> to vector<6xf32>
  // prints: ( -0.3125, 5, nan, nan, nan, 0 )
  vector.print %2 : vector<6xf32>
  %e2m1 = arith.truncf %x : vector<6xf32> to vector<6xf4E2M1FN>
  %3 = arith.extf %e2m1 : vector<6xf4E2M1FN> to vector<6xf32>
  // prints: ( 0.5, -4, 6, 6, -6, -0 )
  vector.print %3 : vector<6xf32>
  %down = arith.truncf %x downward : vector<6xf32> to vector<6xf8E4M3FN>
  %4 = arith.extf %down : vector<6xf8E4M3FN> to vector<6xf32>
  // prints: ( 0.28125, -5, 448, 448, -nan, -0.00195312 )
  vector.print %4 : vector<6xf32>
  %packed = vector.bitcast %e2m1 : vector<6xf4E2M1FN> to vector<3xi8>
  // prints: ( -31, 119, -113 )
  vector.print %packed : vector<3xi8>
  return
}

// -----

// The scale type holds powers of two, with no zero.
func.func @main() {
  %x = arith.constant dense<[0.0, 1.4, 1.5, 1024.0]> : vector<4xf32>
  %scales = arith.truncf %x : vector<4xf32> to vector<4xf8E8M0FNU>
  %cells = memref.alloca() : memref<vector<4xf8E8M0FNU>>
  memref.store %scales, %cells[] : memref<vector<4xf8E8M0FNU>>
  %loaded = memref.load %cells[] : memref<vector<4xf8E8M0FNU>>
  %sum = arith.addf %loaded, %scales : vector<4xf8E8M0FNU>
  %0 = arith.extf %sum : vector<4xf8E8M0FNU> to vector<4xf32>
  // prints: ( 1.17549e-38, 2, 4, 2048 )
  vector.print %0 : vector<4xf32>
  return
}

// -----

// The type has no NaN.
func.func @main() {
  %zero = arith.constant 0.0 : f6E2M3FN
  %quotient = arith.divf %zero, %zero : f6E2M3FN
  %is_zero = arith.cmpf oeq, %quotient, %zero : f6E2M3FN
  cf.assert %is_zero, "not zero" // error: poison
  return
}

// -----

// The type has no sign.
func.func @main() {
  %one = arith.constant 1.0 : f8E8M0FNU
  %negated = arith.negf %one : f8E8M0FNU
  %is_one = arith.cmpf oeq, %negated, %one : f8E8M0FNU
  cf.assert %is_one, "not one" // error: poison
  return
}

// -----

// A scale is rounded to a power of two first.
func.func @main() {
  %x = arith.constant dense<[24.0, -5.0, 1000.0]> : vector<3xf32>
  %scales = arith.constant dense<[8.0, 0.9, 4.0]> : vector<3xf32>
  %narrow = arith.scaling_truncf %x, %scales : vector<3xf32>, vector<3xf32> to vector<3xf4E2M1FN>
  %back = arith.scaling_extf %narrow, %scales : vector<3xf4E2M1FN>, vector<3xf32> to vector<3xf32>
  // prints: ( 24, -4, 24 )
  vector.print %back : vector<3xf32>
  %half = arith.constant 0.5 : f8E8M0FNU
  %three = arith.constant 3.0 : f4E2M1FN
  %scalar = arith.scaling_extf %three, %half : f4E2M1FN, f8E8M0FNU to f32
  // prints: 1.5
  vector.print %scalar : f32
  return
}
