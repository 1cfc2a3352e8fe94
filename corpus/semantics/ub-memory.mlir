// Each dimension has its own bounds, even inside the allocation.
// also: affine.store at %i = 2
func.func @main() {
  %k5 = arith.constant 5 : i32
  %m = memref.alloc() : memref<2x3xi32>
  affine.for %i = 0 to 3 {
    affine.store %k5, %m[0, %i + 1] : memref<2x3xi32> // error: index [0, 3] is out of bounds for %m
  }
  %v = affine.load %m[0, 2] : memref<2x3xi32>
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k5 = arith.constant 5 : i32
  %m = memref.alloc() : memref<2x3xi32>
  affine.for %i = 0 to 2 {
    affine.store %k5, %m[0, %i + 1] : memref<2x3xi32>
  }
  %v = affine.load %m[0, 2] : memref<2x3xi32>
  vector.print %v : i32 // prints: 5
  return
}

// -----

// Uninitialised data may be read and copied, but not printed.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k4 = arith.constant 4 : i32
  %m = memref.alloca() : memref<2xi32>
  %n = memref.alloca() : memref<2xi32>
  memref.store %k4, %m[%c0] : memref<2xi32>
  memref.copy %m, %n : memref<2xi32> to memref<2xi32>
  %v = memref.load %n[%c1] : memref<2xi32>
  vector.print %v : i32 // error: the printed value is uninitialised
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k4 = arith.constant 4 : i32
  %m = memref.alloca() : memref<2xi32>
  %n = memref.alloca() : memref<2xi32>
  memref.store %k4, %m[%c0] : memref<2xi32>
  memref.copy %m, %n : memref<2xi32> to memref<2xi32>
  %v = memref.load %n[%c0] : memref<2xi32>
  vector.print %v : i32 // prints: 4
  return
}

// -----

// llvm.mlir.undef is uninitialised.
func.func @main() {
  %m = memref.alloca() : memref<2xi32>
  %u = llvm.mlir.undef : i32
  %i = arith.index_cast %u : i32 to index
  memref.store %u, %m[%i] : memref<2xi32> // error: a subscript is uninitialised
  vector.print %i : index
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %m = memref.alloca() : memref<2xi32>
  %u = llvm.mlir.undef : i32
  %i = arith.index_cast %k1 : i32 to index
  memref.store %u, %m[%i] : memref<2xi32>
  vector.print %i : index // prints: 1
  return
}

// -----

// Use after free, though the slot is in use again.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %old = memref.alloc() : memref<1xi32>
  memref.dealloc %old : memref<1xi32>
  %new = memref.alloc() : memref<1xi32>
  memref.store %k1, %old[%c0] : memref<1xi32> // error: after its lifetime
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %old = memref.alloc() : memref<1xi32>
  memref.dealloc %old : memref<1xi32>
  %new = memref.alloc() : memref<1xi32>
  memref.store %k1, %new[%c0] : memref<1xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// An alloca ends with the trip of its loop.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %first = memref.alloc() : memref<i32>
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%m = %first) -> memref<i32> {
    %n = memref.alloca() : memref<i32>
    scf.yield %n : memref<i32>
  }
  memref.store %k1, %last[] : memref<i32> // error: after its lifetime
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %first = memref.alloc() : memref<i32>
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%m = %first) -> memref<i32> {
    %n = memref.alloc() : memref<i32>
    scf.yield %n : memref<i32>
  }
  memref.store %k1, %last[] : memref<i32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// Only heap buffers can be freed.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %m = memref.alloca() : memref<i32>
  memref.dealloc %m : memref<i32> // error: cannot be deallocated
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<i32>
  memref.dealloc %m : memref<i32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// Writing a constant.
memref.global "private" constant @g : memref<1xi32> = dense<3>

func.func @main() {
  %k1 = arith.constant 1 : i32
  %g = memref.get_global @g : memref<1xi32>
  affine.store %k1, %g[0] : memref<1xi32> // error: @g is constant
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<1xi32> = dense<3>

func.func @main() {
  %k1 = arith.constant 1 : i32
  %g = memref.get_global @g : memref<1xi32>
  affine.store %k1, %g[0] : memref<1xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A subview out of bounds, though unused.
func.func @main() {
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %s = memref.subview %m[%c4] [3] [2] : memref<8xi32> to memref<3xi32, strided<[2], offset: ?>> // error: leaves dimension 0
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %s = memref.subview %m[%c3] [3] [2] : memref<8xi32> to memref<3xi32, strided<[2], offset: ?>>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A reinterpreted view may reach outside its allocation.
func.func @main() {
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4xi32> to memref<8xi32>
  memref.store %k1, %s[%c4] : memref<8xi32> // error: outside the allocation
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  %s = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4xi32> to memref<8xi32>
  memref.store %k1, %s[%c3] : memref<8xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A cast to a wrong size.
func.func @main() {
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc(%c4) : memref<?xi32>
  %s = memref.cast %m : memref<?xi32> to memref<3xi32> // error: does not match
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc(%c3) : memref<?xi32>
  %s = memref.cast %m : memref<?xi32> to memref<3xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A cast to a wrong offset.
func.func @main() {
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %s = memref.subview %m[%c1] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1], offset: ?>>
  %t = memref.cast %s : memref<3xi32, strided<[1], offset: ?>> to memref<3xi32> // error: strides or offset
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %s = memref.subview %m[%c0] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1], offset: ?>>
  %t = memref.cast %s : memref<3xi32, strided<[1], offset: ?>> to memref<3xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A negative size.
func.func @main() {
  %cm1 = arith.constant -1 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc(%cm1) : memref<?xi32> // error: is negative
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %m = memref.alloc(%c0) : memref<?xi32>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A dimension that does not exist.
func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<2x5xi32>
  %d = memref.dim %m, %c2 : memref<2x5xi32> // error: dimension 2 does not exist
  vector.print %d : index
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<2x5xi32>
  %d = memref.dim %m, %c1 : memref<2x5xi32>
  vector.print %d : index // prints: 5
  return
}

// -----

// An overlapping copy.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %a = memref.subview %m[0] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1]>>
  %b = memref.subview %m[2] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1], offset: 2>>
  memref.copy %a, %b : memref<3xi32, strided<[1]>> to memref<3xi32, strided<[1], offset: 2>> // error: overlap
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %a = memref.subview %m[0] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1]>>
  %b = memref.subview %m[3] [3] [1] : memref<8xi32> to memref<3xi32, strided<[1], offset: 3>>
  memref.copy %a, %b : memref<3xi32, strided<[1]>> to memref<3xi32, strided<[1], offset: 3>>
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A cell in flight may not be read. Its neighbour may.
memref.global "private" @g : memref<4xi32> = dense<[10, 20, 30, 40]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %slow = memref.get_global @g : memref<4xi32>
  %fast = memref.alloc() : memref<2xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.dma_start %slow[2], %fast[0], %tag[0], %c1 : memref<4xi32>, memref<2xi32, 1>, memref<1xi32>
  %early = affine.load %fast[0] : memref<2xi32, 1> // error: DMA is in flight
  affine.dma_wait %tag[0], %c1 : memref<1xi32>
  %v = affine.load %fast[0] : memref<2xi32, 1>
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<4xi32> = dense<[10, 20, 30, 40]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %slow = memref.get_global @g : memref<4xi32>
  %fast = memref.alloc() : memref<2xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.dma_start %slow[2], %fast[0], %tag[0], %c1 : memref<4xi32>, memref<2xi32, 1>, memref<1xi32>
  %early = affine.load %fast[1] : memref<2xi32, 1>
  affine.dma_wait %tag[0], %c1 : memref<1xi32>
  %v = affine.load %fast[0] : memref<2xi32, 1>
  vector.print %v : i32 // prints: 30
  return
}

// -----

// A tensor element out of bounds.
func.func @main() {
  %c2 = arith.constant 2 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %v = tensor.extract %t[%c2] : tensor<2xi32> // error: out of bounds
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %v = tensor.extract %t[%c1] : tensor<2xi32>
  vector.print %v : i32 // prints: 2
  return
}

// -----

// in_bounds is a promise.
func.func @main() {
  %c2 = arith.constant 2 : index
  %k9 = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %v = vector.transfer_read %t[%c2], %k9 {in_bounds = [true]} : tensor<3xi32>, vector<2xi32> // error: out of bounds
  vector.print %v : vector<2xi32>
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c2 = arith.constant 2 : index
  %k9 = arith.constant 9 : i32
  %t = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %v = vector.transfer_read %t[%c2], %k9 {in_bounds = [false]} : tensor<3xi32>, vector<2xi32>
  vector.print %v : vector<2xi32> // prints: ( 3, 9 )
  return
}

// -----

// The operands of a linalg op disagree about a loop.
func.func @main() {
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %a = tensor.splat %k1[%c3] : tensor<?xi32>
  %b = tensor.splat %k2[%c2] : tensor<?xi32>
  %s = linalg.add ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32> // error: does not match
  %v = tensor.extract %s[%c1] : tensor<?xi32>
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %a = tensor.splat %k1[%c2] : tensor<?xi32>
  %b = tensor.splat %k2[%c2] : tensor<?xi32>
  %s = linalg.add ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%b : tensor<?xi32>) -> tensor<?xi32>
  %v = tensor.extract %s[%c1] : tensor<?xi32>
  vector.print %v : i32 // prints: 3
  return
}
