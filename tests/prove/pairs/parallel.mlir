// Threads may store the same term.
// TARGET: affine.for %i = 0 to 4 => affine.parallel (%i) = (0) to (4)
// VERDICT: proved
func.func @f(%A: memref<4xf32>, %B: memref<f32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %B[] : memref<f32>
  }
  return
}

// -----
// Values that happen to be equal are not the same.
// TARGET: affine.for %i = 0 to 4 => affine.parallel (%i) = (0) to (4)
// VERDICT: race
func.func @f(%A: memref<4xf32>, %B: memref<f32>, %x: f32) {
  affine.for %i = 0 to 4 {
    %v = affine.load %A[%i] : memref<4xf32>
    affine.store %v, %B[] : memref<f32>
  }
  return
}

// -----
// A race under a condition that the first input avoids is seen.
// TARGET: affine.for %i = 0 to 4 => affine.parallel (%i) = (0) to (4)
// VERDICT: race
func.func @f(%A: memref<4xi32>, %B: memref<4xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 4 {
    %x = affine.load %A[%i] : memref<4xi32>
    %m = arith.constant -1 : i32
    %c = arith.cmpi eq, %x, %m : i32
    scf.if %c {
      %c0 = arith.constant 0 : index
      %n = arith.index_cast %i : index to i32
      memref.store %n, %B[%c0] : memref<4xi32>
    }
    %same = arith.addi %x, %x : i32
    affine.store %same, %A[%i] : memref<4xi32>
  }
  return
}

// -----
// A sum of integers may be parallel.
// TARGET: return %a => return %b
// VERDICT: proved
func.func @f(%A: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    %new = arith.addi %old, %v : i32
    scf.yield %new : i32
  }
  %b = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    scf.reduce(%v : i32) {
    ^bb0(%p: i32, %q: i32):
      %new = arith.addi %p, %q : i32
      scf.reduce.return %new : i32
    }
  }
  return %a : i32
}

// -----
// One of floats may round otherwise.
// TARGET: return %a => return %b
// VERDICT: proved-as-reals
func.func @f(%A: memref<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %x) -> f32 {
    %v = memref.load %A[%i] : memref<4xf32>
    %new = arith.addf %old, %v : f32
    scf.yield %new : f32
  }
  %b = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> f32 {
    %v = memref.load %A[%i] : memref<4xf32>
    scf.reduce(%v : f32) {
    ^bb0(%p: f32, %q: f32):
      %new = arith.addf %p, %q : f32
      scf.reduce.return %new : f32
    }
  }
  return %a : f32
}

// -----
// One with `nsw` may overflow in another order.
// TARGET: return %a => return %b
// VERDICT: unknown
// SAYS: the target allows more results
func.func @f(%A: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    %new = arith.addi %old, %v overflow<nsw> : i32
    scf.yield %new : i32
  }
  %b = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    scf.reduce(%v : i32) {
    ^bb0(%p: i32, %q: i32):
      %new = arith.addi %p, %q overflow<nsw> : i32
      scf.reduce.return %new : i32
    }
  }
  return %a : i32
}

// -----
// A combiner of no known kind is not followed.
// TARGET: return %a => return %x
// VERDICT: unknown
// SAYS: combiner is of no known kind
func.func @f(%A: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    %new = arith.subi %old, %v : i32
    scf.yield %new : i32
  }
  %b = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%x) -> i32 {
    %v = memref.load %A[%i] : memref<4xi32>
    scf.reduce(%v : i32) {
    ^bb0(%p: i32, %q: i32):
      %new = arith.subi %p, %q : i32
      scf.reduce.return %new : i32
    }
  }
  return %a : i32
}

// -----
// Work items exchange values through a barrier.
// TARGET: %mine, %theirs => %theirs, %mine
// VERDICT: proved
func.func @f(%A: memref<4xf32>, %B: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.load %A[%t] : memref<4xf32>
    memref.store %mine, %B[%t] : memref<4xf32>
    gpu.barrier
    %other = arith.subi %c3, %t : index
    %theirs = memref.load %B[%other] : memref<4xf32>
    %sum = arith.addf %mine, %theirs : f32
    memref.store %sum, %A[%t] : memref<4xf32>
    gpu.terminator
  }
  return
}

// -----
// They race without it.
// TARGET: gpu.barrier =>
// VERDICT: race
func.func @f(%A: memref<4xf32>, %B: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.load %A[%t] : memref<4xf32>
    memref.store %mine, %B[%t] : memref<4xf32>
    gpu.barrier
    %other = arith.subi %c3, %t : index
    %theirs = memref.load %B[%other] : memref<4xf32>
    %sum = arith.addf %mine, %theirs : f32
    memref.store %sum, %A[%t] : memref<4xf32>
    gpu.terminator
  }
  return
}

// -----
// A pinned argument is also 0 where the buffers must be large.
// TARGET: affine.for %i = 0 to 8 => affine.parallel (%i) = (0) to (8)
// VERDICT: race
func.func @f(%A: memref<10xi32>, %start: index, %B: memref<?x?xi32>, %stride: index, %C: memref<22xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i + symbol(%start) - 1] : memref<10xi32>
    affine.store %x, %B[%i, 12] : memref<?x?xi32>
    affine.store %x, %C[%i * symbol(%stride)] : memref<22xi32>
  }
  return
}
