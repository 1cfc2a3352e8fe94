// Iterations that fill no group.
// CHANGED-BY: affine-loop-unroll{unroll-factor=4}
// CHANGED-BY: affine-loop-unroll{unroll-factor=-1}
// CHANGED-BY: affine-loop-unroll{unroll-factor=4 cleanup-unroll}
// REFUSED-BY: affine-loop-unroll{unroll-factor=64} => fewer than 64
// CHANGED-BY: affine-loop-unroll{unroll-factor=64 unroll-up-to-factor}
func.func @kernel(%A: memref<12xi32>, %B: memref<12xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 1 to 12 step 2 iter_args(%h = %z) -> i32 {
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
// prints: 5825

// -----

// Upstream does not advance a yield operand that is an iter_arg.
// CHANGED-BY: affine-loop-unroll{unroll-factor=2}
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %o = arith.constant 2 : i32
  %r:2 = affine.for %i = 0 to 6 iter_args(%p = %z, %q = %o) -> (i32, i32) {
    %s = arith.addi %p, %q : i32
    affine.yield %q, %s : i32, i32
  }
  vector.print %r#1 : i32
  return %r#0 : i32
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
  %r = call @kernel(%A, %B) : (memref<4xi32>, memref<4xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<4xi32>
  memref.dealloc %B : memref<4xi32>
  return
}
// prints: 82
// prints: 51

// -----

// Upstream starts both iter_args of the cleanup loop from the first result.
// CHANGED-BY: affine-loop-unroll{unroll-factor=3}
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %o = arith.constant 2 : i32
  %r:2 = affine.for %i = 0 to 5 iter_args(%p = %z, %q = %z) -> (i32, i32) {
    %s = arith.addi %p, %o : i32
    %t = arith.muli %q, %o : i32
    affine.yield %s, %t : i32, i32
  }
  vector.print %r#1 : i32
  return %r#0 : i32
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
  %r = call @kernel(%A, %B) : (memref<4xi32>, memref<4xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<4xi32>
  memref.dealloc %B : memref<4xi32>
  return
}
// prints: 224
// prints: 17

// -----

// With reversed symbolic bounds, upstream's cleanup loop runs iterations that never existed.
// CHANGED-BY: affine-loop-unroll{unroll-factor=4}
// REFUSED-BY: affine-loop-unroll{unroll-factor=-1} => the trip count is not a constant
func.func @kernel(%n: index, %A: memref<12xi32>, %B: memref<12xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 5 to %n iter_args(%h = %z) -> i32 {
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
  %c4 = arith.constant 4 : index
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
  %r = call @kernel(%c4, %A, %B) : (index, memref<12xi32>, memref<12xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<12xi32>
  memref.dealloc %B : memref<12xi32>
  return
}
// prints: 7

// -----

// Upstream divides by the trip count of an empty loop.
// REFUSED-BY: affine-loop-unroll{unroll-factor=4 unroll-up-to-factor} => has 0 iterations
func.func @kernel(%A: memref<12xi32>, %B: memref<12xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 3 to 3 iter_args(%h = %z) -> i32 {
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
// prints: 7

// -----

// A loop with one iteration.
// CHANGED-BY: affine-loop-normalize{promote-single-iter}
func.func @kernel(%A: memref<12xi32>, %B: memref<12xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %k3 = arith.constant 3 : i32
  %r = affine.for %i = 3 to 5 step 4 iter_args(%h = %z) -> i32 {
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
// prints: 24
