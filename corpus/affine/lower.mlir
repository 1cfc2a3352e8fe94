// Reductions become `scf.reduce`.
// CHANGED-BY: lower-affine
// CHANGED-BY: lower-affine,convert-scf-to-openmp
func.func @kernel(%A: memref<3x4xi32>, %B: memref<3x4xi32>) -> i32 {
  %r:2 = affine.parallel (%i, %j) = (0, 1) to (3, 4) step (1, 2) reduce ("addi", "muli") -> (i32, i32) {
    %a = affine.load %A[%i, %j] : memref<3x4xi32>
    %b = affine.load %B[%i, %j] : memref<3x4xi32>
    affine.yield %a, %b : i32, i32
  }
  %s = arith.muli %r#0, %r#1 : i32
  return %s : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k100 = arith.constant 100 : i32
  %A = memref.alloc() : memref<3x4xi32>
  %B = memref.alloc() : memref<3x4xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      %row = arith.muli %i, %c4 : index
      %pos = arith.addi %row, %j : index
      %a = arith.index_cast %pos : index to i32
      %b = arith.addi %a, %k100 : i32
      memref.store %a, %A[%i, %j] : memref<3x4xi32>
      memref.store %b, %B[%i, %j] : memref<3x4xi32>
    }
  }
  %r = call @kernel(%A, %B) : (memref<3x4xi32>, memref<3x4xi32>) -> i32
  vector.print %r : i32
  memref.dealloc %A : memref<3x4xi32>
  memref.dealloc %B : memref<3x4xi32>
  return
}
// prints: -526658868

// -----

// Upstream negates the dividend, which wraps for the smallest index.
// CHANGED-BY: lower-affine
func.func @kernel(%x: index, %n: index) -> i64 {
  %v = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv 4)>(%x)[%n]
  %w = arith.index_cast %v : index to i64
  return %w : i64
}

func.func @main() {
  %arg0 = arith.constant -9223372036854775808 : index
  %arg1 = arith.constant 1 : index
  %r = func.call @kernel(%arg0, %arg1) : (index, index) -> i64
  vector.print %r : i64
  return
}
// prints: -2305843009213693952

// -----

// Upstream aborts on `assign`.
// REFUSED-BY: lower-affine => has a reduction that no `arith` op computes
func.func @main() {
  %seven = arith.constant 7 : i32
  %only = affine.parallel (%i) = (0) to (1) reduce ("assign") -> i32 {
    affine.yield %seven : i32
  }
  vector.print %only : i32
  return
}
// prints: 7

// -----

// Linearising undoes delinearising.
// CHANGED-BY: lower-affine
func.func @split(%x: index, %n: index) {
  %digits:3 = affine.delinearize_index %x into (%n, 4) : index, index, index
  %again = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (%n, 4) : index
  vector.print %digits#0 : index
  vector.print %digits#1 : index
  vector.print %digits#2 : index
  vector.print %again : index
  return
}

func.func @main() {
  %x = arith.constant 47 : index
  %n = arith.constant 5 : index
  call @split(%x, %n) : (index, index) -> ()
  return
}
// prints: 2
// prints: 1
// prints: 3
// prints: 47
