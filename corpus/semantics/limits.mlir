// An op without semantics is named, and only when it is reached.
func.func @main() {
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %no = arith.constant false
  scf.if %no {
    "test.never"() : () -> ()
  }
  %z = "nvvm.fmax"(%f1, %f2) : (f32, f32) -> f32 // inconclusive: nvvm.fmax
  return
}

// -----

// So is a type.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %wide = arith.extsi %k1 : i32 to i2048 // inconclusive: i2048
  return
}

// -----

// Recursion without end.
func.func @main() {
  func.call @main() : () -> () // inconclusive: call depth
  return
}

// -----

// A buffer that is too large.
func.func @main() {
  %m = memref.alloc() : memref<1000000x1000000xf64> // inconclusive: memory
  return
}

// -----

func.func @main() {
  %words = memref.alloc() : memref<2xi32>
  %floats = arith.bitcast %words : memref<2xi32> to memref<2xf32> // inconclusive: arith.bitcast of memref<2xi32>
  return
}
