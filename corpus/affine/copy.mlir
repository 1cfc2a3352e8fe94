// Upstream copies out a box with holes that it never copied in.
// CHANGED-BY: affine-data-copy-generate{fast-mem-space=0}
// CHANGED-BY: affine-data-copy-generate{generate-dma}
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>) {
  %z = arith.constant 7 : i32
  affine.for %i = 0 to 4 {
    affine.store %z, %B[%i * 2] : memref<8xi32>
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<8xi32>
  %B = memref.alloc() : memref<8xi32>
  scf.for %i = %c0 to %c8 step %c1 {
    %a = arith.index_cast %i : index to i32
    %b = arith.addi %a, %k100 : i32
    memref.store %a, %A[%i] : memref<8xi32>
    memref.store %b, %B[%i] : memref<8xi32>
  }
  call @kernel(%A, %B) : (memref<8xi32>, memref<8xi32>) -> ()
  scf.for %i = %c0 to %c8 step %c1 {
    %v = memref.load %B[%i] : memref<8xi32>
    vector.print %v : i32
  }
  memref.dealloc %A : memref<8xi32>
  memref.dealloc %B : memref<8xi32>
  return
}
// prints: 7
// prints: 101
// prints: 7
// prints: 103
// prints: 7
// prints: 105
// prints: 7
// prints: 107

// -----

// Upstream copies %B although it cannot redirect all its accesses. Only %A may be copied.
// CHANGED-BY: affine-data-copy-generate{fast-mem-space=0}
// CAUGHT: affine-data-copy-generate{fast-mem-space=0 force} => wrong-result
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %a = affine.load %A[%i] : memref<4xi32>
    %b = affine.load %B[%i] : memref<4xi32>
    %s = arith.addi %a, %b : i32
    affine.store %s, %B[%i] : memref<4xi32>
    %u = memref.load %B[%i] : memref<4xi32>
    vector.print %u : i32
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<4xi32>
  %B = memref.alloc() : memref<4xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    %a = arith.index_cast %i : index to i32
    %b = arith.addi %a, %k100 : i32
    memref.store %a, %A[%i] : memref<4xi32>
    memref.store %b, %B[%i] : memref<4xi32>
  }
  call @kernel(%A, %B) : (memref<4xi32>, memref<4xi32>) -> ()
  scf.for %i = %c0 to %c4 step %c1 {
    %v = memref.load %B[%i] : memref<4xi32>
    vector.print %v : i32
  }
  memref.dealloc %A : memref<4xi32>
  memref.dealloc %B : memref<4xi32>
  return
}
// prints: 100
// prints: 102
// prints: 104
// prints: 106
// prints: 100
// prints: 102
// prints: 104
// prints: 106

// -----

// The only memref has an access that cannot be redirected.
// REFUSED-BY: affine-data-copy-generate{fast-mem-space=0} => `memref.store` may touch the memory of `affine.load`
memref.global "private" @a : memref<4xi32> = dense<[2, 6, 12, 20]>

func.func @kernel(%A: memref<4xi32>) {
  affine.for %i = 1 to 4 {
    %x = affine.load %A[%i - 1] : memref<4xi32>
    memref.store %x, %A[%i] : memref<4xi32>
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<4xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<4xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0], %pad : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
// prints: ( 2, 2, 2, 2 )

// -----

// Upstream's DMA moves a whole tile even where the last is partial: cells 8 to 15 of 12.
// CHANGED-BY: affine-data-copy-generate{generate-dma skip-non-unit-stride-loops}
// CHANGED-BY: affine-data-copy-generate{generate-dma skip-non-unit-stride-loops},affine-pipeline-data-transfer,lower-affine
memref.global "private" @a : memref<12xi32> = dense<[2, 6, 12, 20, 30, 42, 56, 72, 90, 13, 35, 59]>

func.func @kernel(%A: memref<12xi32>) {
  affine.for %tile = 0 to 12 step 8 {
    affine.for %i = affine_map<(t) -> (t)>(%tile) to min affine_map<(t) -> (t + 8, 12)>(%tile) {
      %x = affine.load %A[%i] : memref<12xi32>
      %y = arith.addi %x, %x : i32
      affine.store %y, %A[%i] : memref<12xi32>
    }
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<12xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<12xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0], %pad : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}
// prints: ( 4, 12, 24, 40, 60, 84, 112, 144, 180, 26, 70, 118 )
