// Upstream starts every accumulator from the init.
// CHANGED-BY: affine-loop-unroll-jam{unroll-jam-factor=2}
func.func @kernel(%A: memref<6xi32>, %B: memref<6xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %r = affine.for %i = 0 to 6 iter_args(%h = %z) -> i32 {
    %a = affine.load %A[%i] : memref<6xi32>
    %s = arith.addi %h, %a : i32
    affine.yield %s : i32
  }
  return %r : i32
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
  %r = call @kernel(%A, %B) : (memref<6xi32>, memref<6xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<6xi32>
  memref.dealloc %B : memref<6xi32>
  return
}
// prints: 22

// -----

// Upstream splits an iter_arg that is no reduction. With no inner loop it can be unrolled in order.
// CHANGED-BY: affine-loop-unroll-jam{unroll-jam-factor=2}
func.func @kernel(%A: memref<12xi32>, %B: memref<12xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 0 to 6 iter_args(%h = %z) -> i32 {
    %a = affine.load %A[%i] : memref<12xi32>
    %p = arith.muli %h, %k3 : i32
    %s = arith.addi %p, %a : i32
    affine.yield %s : i32
  }
  return %r : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<12xi32>
  %B = memref.alloc() : memref<12xi32>
  scf.for %i = %c0 to %c12 step %c1 {
    %a = arith.index_cast %i : index to i32
    %b = arith.addi %a, %k100 : i32
    memref.store %a, %A[%i] : memref<12xi32>
    memref.store %b, %B[%i] : memref<12xi32>
  }
  %r = call @kernel(%A, %B) : (memref<12xi32>, memref<12xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<12xi32>
  memref.dealloc %B : memref<12xi32>
  return
}
// prints: 5282

// -----

// The same recurrence through an inner loop.
// REFUSED-BY: affine-loop-unroll-jam{unroll-jam-factor=2} => iter_arg 0 is not a reduction
func.func @main() {
  %three = arith.constant 3 : index
  %r = affine.for %i = 0 to 4 iter_args(%outer = %three) -> index {
    %row = affine.for %j = 0 to 2 iter_args(%inner = %outer) -> index {
      %scaled = arith.muli %inner, %three : index
      %next = arith.addi %scaled, %i : index
      affine.yield %next : index
    }
    affine.yield %row : index
  }
  vector.print %r : index
  return
}
// prints: 20091

// -----

// Upstream checks no dependence.
// REFUSED-BY: affine-loop-unroll-jam{unroll-jam-factor=3} => may break a dependence
// CAUGHT: affine-loop-unroll-jam{unroll-jam-factor=3 force} => wrong-result
memref.global "private" @g : memref<4x6xi32> = dense<[[1, 5, 8, 10, 14, 17], [19, 23, 26, 28, 32, 35], [37, 41, 44, 46, 50, 53], [55, 59, 62, 64, 68, 71]]>

func.func @kernel(%g: memref<4x6xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 4 {
      %up = affine.load %g[%i - 1, %j + 2] : memref<4x6xi32>
      %here = affine.load %g[%i, %j] : memref<4x6xi32>
      %s = arith.addi %up, %here : i32
      affine.store %s, %g[%i, %j] : memref<4x6xi32>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %g = memref.get_global @g : memref<4x6xi32>
  func.call @kernel(%g) : (memref<4x6xi32>) -> ()
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %e = memref.load %g[%i, %j] : memref<4x6xi32>
      vector.print %e : i32
    }
  }
  return
}
// prints: 1
// prints: 5
// prints: 8
// prints: 10
// prints: 14
// prints: 17
// prints: 27
// prints: 33
// prints: 40
// prints: 45
// prints: 32
// prints: 35
// prints: 77
// prints: 86
// prints: 76
// prints: 81
// prints: 50
// prints: 53
// prints: 131
// prints: 140
// prints: 112
// prints: 117
// prints: 68
// prints: 71

// -----

// The sum never overflows in this order, but the sum of every other term does, so `nsw` must go.
// CHANGED-BY: affine-loop-unroll-jam{unroll-jam-factor=2}
// CHANGED-BY: affine-parallelize{parallel-reductions}
memref.global "private" @a : memref<4x1xi8> = dense<[[100], [-100], [100], [-99]]>

func.func @main() {
  %A = memref.get_global @a : memref<4x1xi8>
  %zero = arith.constant 0 : i8
  %total = affine.for %i = 0 to 4 iter_args(%outer = %zero) -> i8 {
    %row = affine.for %j = 0 to 1 iter_args(%inner = %outer) -> i8 {
      %x = affine.load %A[%i, %j] : memref<4x1xi8>
      %next = arith.addi %inner, %x overflow<nsw> : i8
      affine.yield %next : i8
    }
    affine.yield %row : i8
  }
  vector.print %total : i8
  return
}
// prints: 1
