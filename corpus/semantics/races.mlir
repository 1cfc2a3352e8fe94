// A read of what an earlier iteration wrote.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

// also: read by affine.load at %i = 2
// also: write by affine.store at %i = 0
func.func @main() {
  %c7 = arith.constant 7 : index
  %g = memref.get_global @g : memref<8xi32>
  affine.parallel (%i) = (0) to (4) {
    %v = affine.load %g[%i] : memref<8xi32> // error: data race on element [2] of @g
    affine.store %v, %g[%i + 2] : memref<8xi32>
  }
  %seen = memref.load %g[%c7] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c7 = arith.constant 7 : index
  %g = memref.get_global @g : memref<8xi32>
  affine.parallel (%i) = (0) to (4) {
    %v = affine.load %g[%i] : memref<8xi32>
    affine.store %v, %g[%i + 4] : memref<8xi32>
  }
  %seen = memref.load %g[%c7] : memref<8xi32>
  vector.print %seen : i32 // prints: 4
  return
}

// -----

// A write of what an earlier iteration read, although the sequential result is right.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (4) {
    %j = arith.addi %i, %c1 : index
    %v = memref.load %g[%j] : memref<8xi32>
    memref.store %v, %g[%i] : memref<8xi32> // error: data race on element [1]
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (4) {
    %j = arith.addi %i, %c4 : index
    %v = memref.load %g[%j] : memref<8xi32>
    memref.store %v, %g[%i] : memref<8xi32>
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 5
  return
}

// -----

// Two writes race unless they store one value.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %v = arith.index_cast %i : index to i32
    memref.store %v, %g[%c0] : memref<8xi32> // error: data race
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

// warning: store the same value
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %v = arith.index_cast %c9 : index to i32
    memref.store %v, %g[%c0] : memref<8xi32>
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 9
  return
}

// -----

// The last values agree, but another was there in between.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %k3 = arith.constant 3 : i32
  %k5 = arith.constant 5 : i32
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (2) {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      memref.store %k3, %g[%c0] : memref<8xi32>
    }
    memref.store %k5, %g[%c0] : memref<8xi32> // error: data race
  }
  return
}

// -----

// Inner loops are ordered within one outer iteration, but not across two.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c7 = arith.constant 7 : index
  %k0 = arith.constant 0 : i32
  %g = memref.get_global @g : memref<8xi32>
  affine.parallel (%i) = (0) to (2) {
    affine.parallel (%j) = (0) to (2) {
      affine.store %k0, %g[%i * 1 + %j] : memref<8xi32> // error: data race
    }
    affine.parallel (%j) = (0) to (2) {
      %v = affine.load %g[%i * 1 + 1 - %j] : memref<8xi32>
      affine.store %v, %g[%i * 2 + %j + 4] : memref<8xi32>
    }
  }
  %seen = memref.load %g[%c7] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c7 = arith.constant 7 : index
  %k0 = arith.constant 0 : i32
  %g = memref.get_global @g : memref<8xi32>
  affine.parallel (%i) = (0) to (2) {
    affine.parallel (%j) = (0) to (2) {
      affine.store %k0, %g[%i * 2 + %j] : memref<8xi32>
    }
    affine.parallel (%j) = (0) to (2) {
      %v = affine.load %g[%i * 2 + 1 - %j] : memref<8xi32>
      affine.store %v, %g[%i * 2 + %j + 4] : memref<8xi32>
    }
  }
  %seen = memref.load %g[%c7] : memref<8xi32>
  vector.print %seen : i32 // prints: 0
  return
}

// -----

// An atomic update races with a plain access, but not with another atomic one.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (4) {
    %v = memref.load %g[%c0] : memref<8xi32> // error: data race
    %old = memref.atomic_rmw addi %v, %g[%c0] : (i32, memref<8xi32>) -> i32
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (4) {
    %v = memref.load %g[%c1] : memref<8xi32>
    %old = memref.atomic_rmw addi %v, %g[%c0] : (i32, memref<8xi32>) -> i32
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 9
  return
}

// -----

// A race through a call and a view.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @shift(%m: memref<2xi32, strided<[1], offset: ?>>) {
  %v = affine.load %m[0] : memref<2xi32, strided<[1], offset: ?>> // error: data race
  affine.store %v, %m[1] : memref<2xi32, strided<[1], offset: ?>>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (2) {
    %at = arith.muli %i, %c1 : index
    %s = memref.subview %g[%at] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
    func.call @shift(%s) : (memref<2xi32, strided<[1], offset: ?>>) -> ()
  }
  %seen = memref.load %g[%c3] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @shift(%m: memref<2xi32, strided<[1], offset: ?>>) {
  %v = affine.load %m[0] : memref<2xi32, strided<[1], offset: ?>>
  affine.store %v, %m[1] : memref<2xi32, strided<[1], offset: ?>>
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (2) {
    %at = arith.muli %i, %c2 : index
    %s = memref.subview %g[%at] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
    func.call @shift(%s) : (memref<2xi32, strided<[1], offset: ?>>) -> ()
  }
  %seen = memref.load %g[%c3] : memref<8xi32>
  vector.print %seen : i32 // prints: 3
  return
}

// -----

// Extracting from shared_outs what another iteration inserts.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %o[%j] [1] [1] : tensor<2xi32> to tensor<1xi32> // error: data race
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  %v = tensor.extract %r[%c0] : tensor<2xi32>
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    %j = arith.subi %c1, %i : index
    %s = tensor.extract_slice %t[%j] [1] [1] : tensor<2xi32> to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  %v = tensor.extract %r[%c0] : tensor<2xi32>
  vector.print %v : i32 // prints: 2
  return
}

// -----

// An element inserted twice is poison.
func.func @main() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %s = arith.constant dense<7> : tensor<1xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[0] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  %v = tensor.extract %r[%c0] : tensor<2xi32>
  vector.print %v : i32 // error: poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %s = arith.constant dense<7> : tensor<1xi32>
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[0] [1] [1] : tensor<1xi32> into tensor<2xi32>
    }
  }
  %v = tensor.extract %r[%c1] : tensor<2xi32>
  vector.print %v : i32 // prints: 2
  return
}

// -----

// A combiner that subtracts has no one result, so it cannot steer anything.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.subi %a, %b : index
      %t = arith.addi %s, %c0 : index
      scf.reduce.return %t : index
    }
  }
  scf.for %j = %c6 to %r step %c1 { // inconclusive: depends on the order
    vector.print %j : index
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      %t = arith.addi %s, %c0 : index
      scf.reduce.return %t : index
    }
  }
  scf.for %j = %c6 to %r step %c1 {
    vector.print %j : index // prints: 6
  }
  return
}

// -----

// The old value of an atomic update depends on who came first.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k0 = arith.constant 0 : i32
  %g = memref.get_global @g : memref<8xi32>
  scf.forall (%i) in (2) {
    %old = memref.atomic_rmw addi %k1, %g[%c0] : (i32, memref<8xi32>) -> i32
    %at = arith.index_cast %old : i32 to index
    memref.store %k0, %g[%at] : memref<8xi32> // inconclusive: depends on the order
  }
  return
}

// -----

// A combiner may work in buffers of its own.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %sum = scf.parallel (%i) = (%c0) to (%c5) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%lhs: index, %rhs: index):
      %scratch = memref.alloc() : memref<index>
      memref.store %lhs, %scratch[] : memref<index>
      %kept = memref.load %scratch[] : memref<index>
      memref.dealloc %scratch : memref<index>
      %both = arith.addi %kept, %rhs : index
      scf.reduce.return %both : index
    }
  }
  vector.print %sum : index // prints: 10
  return
}

// -----

// One that writes elsewhere cannot be tried in other orders.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %outer = memref.alloca() : memref<index>
  %sum = scf.parallel (%i) = (%c0) to (%c5) step (%c1) init (%c0) -> index { // inconclusive: combiner has side effects
    scf.reduce(%i : index) {
    ^bb0(%lhs: index, %rhs: index):
      memref.store %lhs, %outer[] : memref<index>
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  return
}
