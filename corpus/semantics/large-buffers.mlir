// Large buffers of narrow types are packed, which must keep signs and all bits of a float.

func.func @main() {
  %bytes = memref.alloc() : memref<5000xi8>
  %halves = memref.alloc() : memref<5000xi16>
  %floats = memref.alloc() : memref<5000xf16>
  %flags = memref.alloc() : memref<5000xi1>
  %factor = arith.constant -7 : i16
  affine.for %i = 0 to 5000 {
    %count = arith.index_cast %i : index to i16
    %half = arith.muli %count, %factor : i16
    %byte = arith.trunci %half : i16 to i8
    %flag = arith.trunci %half : i16 to i1
    %float = arith.sitofp %byte : i8 to f16
    affine.store %byte, %bytes[%i] : memref<5000xi8>
    affine.store %half, %halves[%i] : memref<5000xi16>
    affine.store %float, %floats[%i] : memref<5000xf16>
    affine.store %flag, %flags[%i] : memref<5000xi1>
  }
  %zero = arith.constant 0 : i32
  %sums:4 = affine.for %i = 0 to 5000 iter_args(%a = %zero, %b = %zero, %c = %zero, %d = %zero) -> (i32, i32, i32, i32) {
    %byte = affine.load %bytes[%i] : memref<5000xi8>
    %half = affine.load %halves[%i] : memref<5000xi16>
    %float = affine.load %floats[%i] : memref<5000xf16>
    %flag = affine.load %flags[%i] : memref<5000xi1>
    %from_byte = arith.extsi %byte : i8 to i32
    %from_half = arith.extsi %half : i16 to i32
    %from_float = arith.fptosi %float : f16 to i32
    %from_flag = arith.extsi %flag : i1 to i32
    %next_a = arith.addi %a, %from_byte : i32
    %next_b = arith.addi %b, %from_half : i32
    %next_c = arith.addi %c, %from_float : i32
    %next_d = arith.addi %d, %from_flag : i32
    affine.yield %next_a, %next_b, %next_c, %next_d : i32, i32, i32, i32
  }
  vector.print %sums#0 : i32 // prints: -2948
  vector.print %sums#1 : i32 // prints: -66642052
  vector.print %sums#2 : i32 // prints: -2948
  vector.print %sums#3 : i32 // prints: -2500
  return
}

// -----

// More iterations than the rayon backend takes at once.
func.func @main() {
  %sum = affine.parallel (%i) = (0) to (300000) reduce ("addi") -> i64 {
    %term = arith.index_cast %i : index to i64
    affine.yield %term : i64
  }
  vector.print %sum : i64 // prints: 44999850000
  return
}

// -----

// The times of accesses are packed too. This race is between the first task and the last.
// also: write by affine.store at %i = 0
func.func @main() {
  %bytes = memref.alloc() : memref<5000xi8>
  affine.parallel (%i) = (0) to (5001) {
    %byte = arith.index_cast %i : index to i8
    affine.store %byte, %bytes[%i mod 5000] : memref<5000xi8> // error: data race on element [0]
  }
  return
}

// -----

// Tasks far apart in time write neighbouring cells, and the last one writes a cell again.
// also: write by affine.store at %i = 1
func.func @main() {
  %halves = memref.alloc() : memref<5000xi16>
  affine.parallel (%i) = (0) to (1001) {
    %half = arith.index_cast %i : index to i16
    affine.store %half, %halves[(%i mod 500) * 10 + %i floordiv 500 + (%i floordiv 1000) * 8] : memref<5000xi16> // error: data race on element [10]
  }
  return
}

// -----

// What an earlier loop did is no race, and what an earlier iteration read is.
// also: read by affine.load at %j = 4000
func.func @main() {
  %bytes = memref.alloc() : memref<5000xi8>
  affine.parallel (%i) = (0) to (5000) {
    %byte = arith.index_cast %i : index to i8
    affine.store %byte, %bytes[%i] : memref<5000xi8>
  }
  affine.parallel (%j) = (0) to (4999) {
    %byte = affine.load %bytes[%j + %j floordiv 4000] : memref<5000xi8>
    affine.store %byte, %bytes[%j] : memref<5000xi8> // error: data race on element [4001]
  }
  return
}
