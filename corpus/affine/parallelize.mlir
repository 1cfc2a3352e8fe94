// A call shows that the two arguments may be one buffer.
// REFUSED-BY: affine-parallelize => may break a dependence
// CAUGHT: affine-parallelize{force} => race
func.func @shift(%from: memref<4xi32>, %to: memref<4xi32>) {
  affine.for %i = 0 to 3 {
    %x = affine.load %from[%i] : memref<4xi32>
    affine.store %x, %to[%i + 1] : memref<4xi32>
  }
  return
}

memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func @main() {
  %A = memref.get_global @a : memref<4xi32>
  call @shift(%A, %A) : (memref<4xi32>, memref<4xi32>) -> ()
  %last = affine.load %A[3] : memref<4xi32>
  vector.print %last : i32
  return
}
// prints: 1

// -----

// Upstream makes an `affine.parallel` that does not verify.
// REFUSED-BY: affine-parallelize{parallel-reductions} => is not a reduction that `affine.parallel` allows
func.func @kernel(%A: memref<6xi32>, %B: memref<6xi32>) -> i32 {
  %z = arith.constant 7 : i32
  %r = affine.for %i = 0 to 6 iter_args(%h = %z) -> i32 {
    %a = affine.load %A[%i] : memref<6xi32>
    %s = arith.maxsi %h, %a : i32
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
// prints: 7

// -----

// Upstream gives the else branch the constraints of the then branch.
// REFUSED-BY: affine-parallelize => may break a dependence
// CAUGHT: affine-parallelize{force} => race
func.func @kernel(%A: memref<4xi32>) {
  affine.for %i = 0 to 3 {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
    } else {
      %v = affine.load %A[%i] : memref<4xi32>
      affine.store %v, %A[%i + 1] : memref<4xi32>
    }
  }
  return
}

memref.global "private" @A : memref<4xi32> = dense<[10, 11, 12, 13]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %A = memref.get_global @A : memref<4xi32>
  func.call @kernel(%A) : (memref<4xi32>) -> ()
  scf.for %i0 = %c0 to %c4 step %c1 {
    %v = memref.load %A[%i0] : memref<4xi32>
    vector.print %v : i32
  }
  return
}
// prints: 10
// prints: 10
// prints: 10
// prints: 13

// -----

// `affine.parallel` sums from +0.0, and this sum is -0.0.
// CHANGED-BY: affine-parallelize{parallel-reductions}
// CHANGED-BY: affine-parallelize{parallel-reductions},lower-affine,convert-scf-to-openmp
func.func @sum(%x: f32) -> f32 {
  %total = affine.for %i = 0 to 3 iter_args(%so_far = %x) -> f32 {
    %next = arith.addf %so_far, %x : f32
    affine.yield %next : f32
  }
  return %total : f32
}

func.func @main() {
  %zero = arith.constant -0.0 : f32
  %total = call @sum(%zero) : (f32) -> f32
  vector.print %total : f32
  return
}
// prints: -0
