// With no loop for blocks or none for threads, upstream checks nothing and crashes on a shallow nest.
// CHANGED-BY: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=1}
// CHANGED-BY: convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=2}
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=3} => needs 3 perfectly nested loops
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=3 gpu-thread-dims=0} => needs 3 perfectly nested loops
func.func @kernel(%A: memref<3x6xi32>, %B: memref<3x6xi32>) {
  affine.for %i = 1 to 3 {
    affine.for %j = 1 to 6 step 2 {
      %a = memref.load %A[%i, %j] : memref<3x6xi32>
      %b = memref.load %B[%i, %j] : memref<3x6xi32>
      %s = arith.addi %a, %b : i32
      memref.store %s, %B[%i, %j] : memref<3x6xi32>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<3x6xi32>
  %B = memref.alloc() : memref<3x6xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %row = arith.muli %i, %c6 : index
      %pos = arith.addi %row, %j : index
      %a = arith.index_cast %pos : index to i32
      %b = arith.addi %a, %k100 : i32
      memref.store %a, %A[%i, %j] : memref<3x6xi32>
      memref.store %b, %B[%i, %j] : memref<3x6xi32>
    }
  }
  call @kernel(%A, %B) : (memref<3x6xi32>, memref<3x6xi32>) -> ()
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %v = memref.load %B[%i, %j] : memref<3x6xi32>
      vector.print %v : i32
    }
  }
  memref.dealloc %A : memref<3x6xi32>
  memref.dealloc %B : memref<3x6xi32>
  return
}
// prints: 100
// prints: 101
// prints: 102
// prints: 103
// prints: 104
// prints: 105
// prints: 106
// prints: 114
// prints: 108
// prints: 118
// prints: 110
// prints: 122
// prints: 112
// prints: 126
// prints: 114
// prints: 130
// prints: 116
// prints: 134

// -----

// Upstream maps a loop whose iterations share a cell.
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=1} => may break a dependence
// CAUGHT: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=1 force} => race
// CHANGED-BY: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=0}
memref.global "private" @a : memref<2x4xi32> = dense<[[1, 5, 8, 10], [14, 17, 19, 23]]>
memref.global "private" @sum : memref<2xi32> = dense<[101, 105]>

func.func @kernel(%a: memref<2x4xi32>, %sum: memref<2xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %k = 0 to 4 {
      %old = memref.load %sum[%i] : memref<2xi32>
      %v = memref.load %a[%i, %k] : memref<2x4xi32>
      %new = arith.addi %old, %v : i32
      memref.store %new, %sum[%i] : memref<2xi32>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.get_global @a : memref<2x4xi32>
  %sum = memref.get_global @sum : memref<2xi32>
  func.call @kernel(%a, %sum) : (memref<2x4xi32>, memref<2xi32>) -> ()
  scf.for %i = %c0 to %c2 step %c1 {
    %e = memref.load %sum[%i] : memref<2xi32>
    vector.print %e : i32
  }
  return
}
// prints: 125
// prints: 178

// -----

// Upstream crashes on iter_args.
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=0} => has iter_args
func.func @main() {
  %one = arith.constant 1 : i32
  %power = affine.for %i = 0 to 5 iter_args(%x = %one) -> i32 {
    %twice = arith.addi %x, %x : i32
    affine.yield %twice : i32
  }
  vector.print %power : i32
  return
}
// prints: 32
