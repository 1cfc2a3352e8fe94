// The init counts once.
// CHANGED-BY: convert-scf-to-openmp
func.func @kernel(%A: memref<6xi32>, %B: memref<6xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %init = arith.constant 5 : i32
  %r = scf.parallel (%i) = (%c0) to (%c6) step (%c1) init (%init) -> i32 {
    %v = memref.load %B[%i] : memref<6xi32>
    scf.reduce(%v : i32) {
    ^bb0(%p: i32, %q: i32):
      %s = arith.addi %p, %q : i32
      scf.reduce.return %s : i32
    }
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
// prints: 620

// -----

// Upstream starts a maximum from a finite float and a sum from +0.0, and knows no `maxsi`.
// CHANGED-BY: convert-scf-to-openmp
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant -0.0 : f32
  %r:3 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%lowest, %zero, %c1) -> (f32, f32, index) {
    scf.reduce(%lowest, %zero, %i : f32, f32, index) {
    ^bb0(%a: f32, %b: f32):
      %is_larger = arith.cmpf ogt, %a, %b : f32
      %larger = arith.select %is_larger, %a, %b : f32
      scf.reduce.return %larger : f32
    }, {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %b, %a : f32
      scf.reduce.return %sum : f32
    }, {
    ^bb0(%a: index, %b: index):
      %larger = arith.maxsi %a, %b : index
      scf.reduce.return %larger : index
    }
  }
  vector.print %r#0 : f32
  vector.print %r#1 : f32
  vector.print %r#2 : index
  return
}
// prints: -inf
// prints: -0
// prints: 3

// -----

// Associative and commutative, but with no identity that the pass knows.
// REFUSED-BY: convert-scf-to-openmp => no known reduction
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      %more = arith.addi %sum, %c1 : index
      scf.reduce.return %more : index
    }
  }
  vector.print %r : index
  return
}
// prints: 10
