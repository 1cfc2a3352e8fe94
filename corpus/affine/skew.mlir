// Each transfer starts an iteration early.
// CHANGED-BY: affine-pipeline-data-transfer
func.func @kernel(%A: memref<6xi32>, %B: memref<6xi32>) {
  %buf = memref.alloc() : memref<1xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  %one = arith.constant 1 : index
  affine.for %i = 0 to 6 {
    affine.dma_start %A[%i], %buf[0], %tag[0], %one : memref<6xi32>, memref<1xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %one : memref<1xi32>
    %a = affine.load %buf[0] : memref<1xi32, 1>
    %b = affine.load %B[%i] : memref<6xi32>
    %s = arith.addi %a, %b : i32
    affine.store %s, %B[%i] : memref<6xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<1xi32, 1>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<6xi32>
  %B = memref.alloc() : memref<6xi32>
  scf.for %i = %c0 to %c6 step %c1 {
    %a = arith.index_cast %i : index to i32
    %b = arith.addi %a, %k100 : i32
    memref.store %a, %A[%i] : memref<6xi32>
    memref.store %b, %B[%i] : memref<6xi32>
  }
  call @kernel(%A, %B) : (memref<6xi32>, memref<6xi32>) -> ()
  scf.for %i = %c0 to %c6 step %c1 {
    %v = memref.load %B[%i] : memref<6xi32>
    vector.print %v : i32
  }
  memref.dealloc %A : memref<6xi32>
  memref.dealloc %B : memref<6xi32>
  return
}
// prints: 100
// prints: 102
// prints: 104
// prints: 106
// prints: 108
// prints: 110

// -----

// Upstream fetches a cell early although the iteration before stores to it.
// REFUSED-BY: affine-pipeline-data-transfer => from `affine.store` to `affine.dma_start`
// CAUGHT: affine-pipeline-data-transfer{force} => new-ub
memref.global "private" @a : memref<4xi32> = dense<[2, 6, 12, 20]>

func.func @kernel(%A: memref<4xi32>) {
  %fast = memref.alloc() : memref<1xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  %one = arith.constant 1 : index
  affine.for %i = 0 to 3 {
    affine.dma_start %A[%i], %fast[0], %tag[0], %one : memref<4xi32>, memref<1xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %one : memref<1xi32>
    %x = affine.load %fast[0] : memref<1xi32, 1>
    %y = arith.addi %x, %x : i32
    affine.store %y, %A[%i + 1] : memref<4xi32>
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
// prints: ( 2, 4, 8, 16 )

// -----

// The second statement reads what the first wrote an iteration ago, so it may lag behind but not run two ahead.
// CHANGED-BY: affine-loop-skew{shifts=0,0,3}
// REFUSED-BY: affine-loop-skew{shifts=2,2,0} => may break a dependence
// CAUGHT: affine-loop-skew{shifts=2,2,0 force} => wrong-result
memref.global "private" @a : memref<3x8xi32> = dense<[[2, 6, 12, 20, 30, 42, 56, 72], [90, 13, 35, 59, 85, 16, 46, 78], [112, 51, 89, 32, 74, 118, 67, 115]]>

func.func @kernel(%n: index, %A: memref<3x8xi32>) {
  affine.for %i = 1 to %n {
    %x = affine.load %A[0, %i] : memref<3x8xi32>
    affine.store %x, %A[1, %i] : memref<3x8xi32>
    %y = affine.load %A[1, %i - 1] : memref<3x8xi32>
    affine.store %y, %A[2, %i] : memref<3x8xi32>
  }
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<3x8xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%c0, %A) : (index, memref<3x8xi32>) -> ()
  %c2 = arith.constant 2 : index
  call @kernel(%c2, %A) : (index, memref<3x8xi32>) -> ()
  %c7 = arith.constant 7 : index
  call @kernel(%c7, %A) : (index, memref<3x8xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0, %c0], %pad : memref<3x8xi32>, vector<3x8xi32>
  vector.print %all : vector<3x8xi32>
  return
}
// prints: ( ( 2, 6, 12, 20, 30, 42, 56, 72 ), ( 90, 6, 12, 20, 30, 42, 56, 78 ), ( 112, 90, 6, 12, 20, 30, 42, 115 ) )
