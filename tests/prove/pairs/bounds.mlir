// Dimensions vary independently.
// TARGET: 0 to %columns => 0 to %least
// VERDICT: wrong-result
func.func @f(%A: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  %least = arith.minsi %rows, %columns : index
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      affine.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// -----
// The verdict states the sizes.
// TARGET: %rows, %columns => %columns, %rows
// VERDICT: proved
// SAYS: dim(%A, 0) = 0..
// SAYS: dim(%A, 1) = 0..
func.func @f(%A: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  %least = arith.minsi %rows, %columns : index
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      affine.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// -----
// A bound is pinned, and another integer is not.
// TARGET: %old, %x => %x, %old
// VERDICT: proved
// SAYS: for all data, at %n = -
// SAYS: ..17
func.func @f(%n: index, %x: i32) -> i32 {
  %r = affine.for %i = 0 to %n iter_args(%old = %x) -> i32 {
    %new = arith.muli %old, %x : i32
    affine.yield %new : i32
  }
  return %r : i32
}

// -----
// Outputs that are all poison prove nothing.
// TARGET: %x, %p => %p, %x
// VERDICT: unknown
// SAYS: nothing was compared
func.func @f(%x: i32) -> i32 {
  %p = ub.poison : i32
  %r = arith.subi %x, %p : i32
  return %r : i32
}

// -----
// Nor does a source that is never defined.
// TARGET: return %x => return %r
// VERDICT: unknown
// SAYS: nothing was compared
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.divui %x, %zero : i32
  return %x : i32
}

// -----
// A private global holds any data.
// TARGET: %old, %x => %x, %old
// VERDICT: proved
memref.global "private" @g : memref<i32> = dense<0>
func.func @f(%x: i32) -> i32 {
  %G = memref.get_global @g : memref<i32>
  %old = memref.load %G[] : memref<i32>
  %new = arith.addi %old, %x : i32
  memref.store %new, %G[] : memref<i32>
  return %old : i32
}

// -----
// A store that only the next call sees counts.
// TARGET: store %new => store %x
// VERDICT: unknown
// SAYS: @g
memref.global "private" @g : memref<i32> = dense<0>
func.func @f(%x: i32) -> i32 {
  %G = memref.get_global @g : memref<i32>
  %old = memref.load %G[] : memref<i32>
  %new = arith.addi %old, %x : i32
  memref.store %new, %G[] : memref<i32>
  return %old : i32
}

// -----
// What an unknown op gives is not followed.
// TARGET: %x, %v => %v, %x
// VERDICT: unknown
// SAYS: the unknown effect of test.value
func.func @f(%x: i32) -> i32 {
  %v = "test.value"() : () -> i32
  %r = arith.addi %x, %v : i32
  return %r : i32
}

// -----
// A wrong value at the end of `index` is a finding.
// TARGET: return %x => return %r
// VERDICT: wrong-result
// SOLVER: unknown
func.func @f(%x: index) -> index {
  %c4 = arith.constant 4 : index
  %p = arith.muli %x, %c4 : index
  %r = arith.divsi %p, %c4 : index
  return %x : index
}

// -----
// An affine expression that overflows only there is none, and no proof either.
// TARGET: (d0 + 1) => ((d0 + 4) + -3)
// VERDICT: unknown
// SAYS: only for an index beyond
// SOLVER: unknown
func.func @f(%x: index) -> index {
  %r = affine.apply affine_map<(d0) -> (d0 + 1)>(%x)
  return %r : index
}
