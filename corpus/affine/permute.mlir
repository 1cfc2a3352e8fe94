// Three loops tell a permutation from its inverse.
// CHANGED-BY: affine-loop-permute{permutation-map=1,2,0}
func.func @kernel(%A: memref<4x4xi32>, %B: memref<4x4xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 4 {
        %a = affine.load %A[%j, %k] : memref<4x4xi32>
        %b = affine.load %B[%i, %j] : memref<4x4xi32>
        %s = arith.addi %a, %b : i32
        affine.store %s, %B[%i, %j] : memref<4x4xi32>
      }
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
// prints: 106
// prints: 123
// prints: 140
// prints: 103
// prints: 110
// prints: 127
// prints: 144
// prints: 107
// prints: 108
// prints: 109
// prints: 110
// prints: 111
// prints: 112
// prints: 113
// prints: 114
// prints: 115

// -----

// The sequential loop is the outer one.
// CHANGED-BY: affine-loop-sink-sequential
func.func @kernel(%A: memref<4x3xi32>, %B: memref<4x3xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 3 {
      %a = affine.load %A[%i, %j] : memref<4x3xi32>
      %b = affine.load %B[%i - 1, %j] : memref<4x3xi32>
      %s = arith.addi %a, %b : i32
      affine.store %s, %B[%i, %j] : memref<4x3xi32>
    }
  }
  affine.for %k = 0 to 3 {
    %z = arith.constant 0 : i32
    affine.store %z, %A[0, %k] : memref<4x3xi32>
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<4x3xi32>
  %B = memref.alloc() : memref<4x3xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %row = arith.muli %i, %c3 : index
      %pos = arith.addi %row, %j : index
      %a = arith.index_cast %pos : index to i32
      %b = arith.addi %a, %k100 : i32
      memref.store %a, %A[%i, %j] : memref<4x3xi32>
      memref.store %b, %B[%i, %j] : memref<4x3xi32>
    }
  }
  call @kernel(%A, %B) : (memref<4x3xi32>, memref<4x3xi32>) -> ()
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = memref.load %B[%i, %j] : memref<4x3xi32>
      vector.print %v : i32
    }
  }
  memref.dealloc %A : memref<4x3xi32>
  memref.dealloc %B : memref<4x3xi32>
  return
}
// prints: 100
// prints: 101
// prints: 102
// prints: 103
// prints: 105
// prints: 107
// prints: 109
// prints: 112
// prints: 115
// prints: 118
// prints: 122
// prints: 126

// -----

// Upstream moves a loop above the one that its bound uses.
// REFUSED-BY: affine-loop-sink-sequential => changes with a loop around it
func.func @kernel(%A: memref<4x4xi32>, %B: memref<4x4xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %a = affine.load %A[%i, %j] : memref<4x4xi32>
      %b = affine.load %B[%i - 1, %j] : memref<4x4xi32>
      %s = arith.addi %a, %b : i32
      affine.store %s, %B[%i, %j] : memref<4x4xi32>
    }
  }
  affine.for %k = 0 to 3 {
    %z = arith.constant 0 : i32
    affine.store %z, %A[0, %k] : memref<4x4xi32>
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
// prints: 104
// prints: 105
// prints: 106
// prints: 107
// prints: 112
// prints: 114
// prints: 110
// prints: 111
// prints: 124
// prints: 127
// prints: 124
// prints: 115
