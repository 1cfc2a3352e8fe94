// Trip counts that the sizes do not divide.
// CHANGED-BY: affine-loop-tile{tile-sizes=2,3}
// CHANGED-BY: affine-loop-tile{tile-size=2 separate}
// CHANGED-BY: affine-loop-tile-imperfect{tile-sizes=2,3}
// CHANGED-BY: affine-loop-strip-mine{factor=2}
func.func @kernel(%A: memref<5x5xi32>, %B: memref<5x5xi32>) {
  affine.for %i = 0 to 5 {
    affine.for %j = 1 to 5 {
      %a = affine.load %A[%j, %i] : memref<5x5xi32>
      %b = affine.load %B[%i, %j] : memref<5x5xi32>
      %s = arith.addi %a, %b : i32
      affine.store %s, %B[%i, %j] : memref<5x5xi32>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<5x5xi32>
  %B = memref.alloc() : memref<5x5xi32>
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c5 step %c1 {
      %row = arith.muli %i, %c5 : index
      %pos = arith.addi %row, %j : index
      %a = arith.index_cast %pos : index to i32
      %b = arith.addi %a, %k100 : i32
      memref.store %a, %A[%i, %j] : memref<5x5xi32>
      memref.store %b, %B[%i, %j] : memref<5x5xi32>
    }
  }
  call @kernel(%A, %B) : (memref<5x5xi32>, memref<5x5xi32>) -> ()
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c5 step %c1 {
      %v = memref.load %B[%i, %j] : memref<5x5xi32>
      vector.print %v : i32
    }
  }
  memref.dealloc %A : memref<5x5xi32>
  memref.dealloc %B : memref<5x5xi32>
  return
}
// prints: 100
// prints: 106
// prints: 112
// prints: 118
// prints: 124
// prints: 105
// prints: 112
// prints: 118
// prints: 124
// prints: 130
// prints: 110
// prints: 118
// prints: 124
// prints: 130
// prints: 136
// prints: 115
// prints: 124
// prints: 130
// prints: 136
// prints: 142
// prints: 120
// prints: 130
// prints: 136
// prints: 142
// prints: 148

// -----

// Upstream tiles across the distance (1, -1).
// REFUSED-BY: affine-loop-tile{tile-size=2} => at distance (1, -1)
// CAUGHT: affine-loop-tile{tile-size=2 force} => wrong-result
// REFUSED-BY: affine-loop-permute => may break a dependence
// REFUSED-BY: affine-loop-unroll-jam{unroll-jam-factor=2} => may break a dependence
// CHANGED-BY: affine-loop-strip-mine{factor=2}
// CAUGHT: affine-loop-strip-mine{factor=2 force} => wrong-result
func.func @kernel(%A: memref<4x4xi32>, %B: memref<4x4xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 3 {
      %a = affine.load %A[%i, %j] : memref<4x4xi32>
      %b = affine.load %B[%i - 1, %j + 1] : memref<4x4xi32>
      %s = arith.addi %a, %b : i32
      affine.store %s, %B[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<4x4xi32>
  %B = memref.alloc() : memref<4x4xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %row = arith.muli %i, %c4 : index
      %pos = arith.addi %row, %j : index
      %a = arith.index_cast %pos : index to i32
      %b = arith.addi %a, %k100 : i32
      memref.store %a, %A[%i, %j] : memref<4x4xi32>
      memref.store %b, %B[%i, %j] : memref<4x4xi32>
    }
  }
  call @kernel(%A, %B) : (memref<4x4xi32>, memref<4x4xi32>) -> ()
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %v = memref.load %B[%i, %j] : memref<4x4xi32>
      vector.print %v : i32
    }
  }
  memref.dealloc %A : memref<4x4xi32>
  memref.dealloc %B : memref<4x4xi32>
  return
}
// prints: 100
// prints: 101
// prints: 102
// prints: 103
// prints: 105
// prints: 107
// prints: 109
// prints: 107
// prints: 115
// prints: 118
// prints: 117
// prints: 111
// prints: 130
// prints: 130
// prints: 125
// prints: 115

// -----

// Upstream also tiles across distances whose range reaches zero, here (1, -3 to 0).
// REFUSED-BY: affine-loop-tile{tile-size=2} => may break a dependence
// CAUGHT: affine-loop-tile{tile-size=2 force} => wrong-result
memref.global "private" @a : memref<3x4xi32> = dense<[[2, 6, 12, 20], [30, 42, 56, 72], [90, 13, 35, 59]]>

func.func @kernel(%A: memref<3x4xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %x = affine.load %A[%i, 3] : memref<3x4xi32>
      affine.store %x, %A[%i + 1, %j] : memref<3x4xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<3x4xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<3x4xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}
// prints: ( ( 2, 6, 12, 20 ), ( 20, 20, 20, 20 ), ( 20, 20, 20, 20 ) )

// -----

// Upstream does not see `memref.load` and `memref.store`.
// REFUSED-BY: affine-loop-tile{tile-size=2} => from `memref.store` to `memref.load`
// CAUGHT: affine-loop-tile{tile-size=2 force} => wrong-result
memref.global "private" @a : memref<3x5xi32> = dense<[[2, 6, 12, 20, 30], [42, 56, 72, 90, 13], [35, 59, 85, 16, 46]]>

func.func @kernel(%A: memref<3x5xi32>) {
  %one = arith.constant 1 : index
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %below = arith.addi %i, %one : index
      %right = arith.addi %j, %one : index
      %x = memref.load %A[%i, %right] : memref<3x5xi32>
      memref.store %x, %A[%below, %j] : memref<3x5xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<3x5xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<3x5xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0, %c0], %pad : memref<3x5xi32>, vector<3x5xi32>
  vector.print %all : vector<3x5xi32>
  return
}
// prints: ( ( 2, 6, 12, 20, 30 ), ( 6, 12, 20, 30, 13 ), ( 12, 20, 30, 13, 46 ) )

// -----

// Symbolic, negative, empty and reversed bounds, a step, and tile sizes below 1.
// CHANGED-BY: affine-loop-tile{tile-sizes=2,3 separate}
// CHANGED-BY: affine-loop-tile-parametric
// CHANGED-BY: affine-loop-normalize
// CHANGED-BY: affine-loop-permute
// CHANGED-BY: affine-parallelize,lower-affine
memref.global "private" @a : memref<4x7xi32> = dense<[[2, 6, 12, 20, 30, 42, 56], [72, 90, 13, 35, 59, 85, 16], [46, 78, 112, 51, 89, 32, 74], [118, 67, 115, 68, 120, 77, 36]]>

func.func @kernel(%rows: index, %columns: index, %low: index, %high: index, %A: memref<4x7xi32>) {
  %three = arith.constant 3 : i32
  affine.for %i = max affine_map<()[s] -> (s, -2)>()[%low] to 2 {
    affine.for %j = 0 to min affine_map<()[s] -> (s, 7)>()[%high] step 2 {
      %x = affine.load %A[%i + 2, %j] : memref<4x7xi32>
      %y = arith.muli %x, %three : i32
      affine.store %y, %A[%i + 2, %j] : memref<4x7xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<4x7xi32>
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %cm5 = arith.constant -5 : index
  %c9 = arith.constant 9 : index
  call @kernel(%c3, %c2, %cm5, %c9, %A) : (index, index, index, index, memref<4x7xi32>) -> ()
  %cm1 = arith.constant -1 : index
  %c4 = arith.constant 4 : index
  call @kernel(%c0, %cm1, %cm1, %c4, %A) : (index, index, index, index, memref<4x7xi32>) -> ()
  call @kernel(%c2, %c2, %c4, %c3, %A) : (index, index, index, index, memref<4x7xi32>) -> ()
  %cm3 = arith.constant -3 : index
  call @kernel(%c2, %c2, %c0, %cm3, %A) : (index, index, index, index, memref<4x7xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0, %c0], %pad : memref<4x7xi32>, vector<4x7xi32>
  vector.print %all : vector<4x7xi32>
  return
}
// prints: ( ( 6, 6, 36, 20, 90, 42, 168 ), ( 648, 90, 117, 35, 177, 85, 48 ), ( 414, 78, 1008, 51, 267, 32, 222 ), ( 1062, 67, 1035, 68, 360, 77, 108 ) )

// -----

// An imperfect nest: the statement before the inner loop gets point loops of its own.
// CHANGED-BY: affine-loop-tile-imperfect{tile-sizes=2,2}
// CHANGED-BY: affine-loop-strip-mine{factor=2}
// CHANGED-BY: affine-loop-unroll-jam{unroll-jam-factor=2}
// REFUSED-BY: affine-loop-permute => needs 2 perfectly nested loops, and there are 1
memref.global "private" @a : memref<3x4xi32> = dense<[[2, 6, 12, 20], [30, 42, 56, 72], [90, 13, 35, 59]]>

func.func @kernel(%A: memref<3x4xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    affine.store %zero, %A[%i, 0] : memref<3x4xi32>
    affine.for %j = 1 to 4 {
      %sum = affine.load %A[%i, 0] : memref<3x4xi32>
      %x = affine.load %A[%i, %j] : memref<3x4xi32>
      %next = arith.addi %sum, %x : i32
      affine.store %next, %A[%i, 0] : memref<3x4xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<3x4xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<3x4xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0, %c0], %pad : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}
// prints: ( ( 38, 6, 12, 20 ), ( 170, 42, 56, 72 ), ( 107, 13, 35, 59 ) )
