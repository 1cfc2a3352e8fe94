// A vector access must have the alignment that it promises.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<4xi32>
  vector.store %v, %m[%c1] {alignment = 16} : memref<8xi32>, vector<4xi32> // error: byte 4 of %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<4xi32>
  vector.store %v, %m[%c4] {alignment = 16} : memref<8xi32>, vector<4xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// So must a scalar access, here through a view with an offset.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %s = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %x = memref.load %s[%c0] {alignment = 8} : memref<4xi32, strided<[1], offset: 1>> // error: byte 4 of %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %s = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %x = memref.load %s[%c1] {alignment = 8} : memref<4xi32, strided<[1], offset: 1>>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A promise must follow from the alignment of the allocation.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloca() : memref<8xi32>
  memref.store %k7, %m[%c0] {alignment = 32} : memref<8xi32> // error: only sure to be aligned to 4
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloca() {alignment = 32} : memref<8xi32>
  memref.store %k7, %m[%c0] {alignment = 32} : memref<8xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// The same goes for a global.
memref.global "private" @g : memref<2xi32> = dense<1> {alignment = 8}
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @g : memref<2xi32>
  %x = memref.load %m[%c0] {alignment = 16} : memref<2xi32> // error: only sure to be aligned to 8
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<2xi32> = dense<1> {alignment = 16}
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.get_global @g : memref<2xi32>
  %x = memref.load %m[%c0] {alignment = 16} : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// The shift of a view of bytes counts.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<32xi8>
  %w = memref.view %m[%c4][] : memref<32xi8> to memref<2xi32>
  memref.store %k7, %w[%c0] {alignment = 8} : memref<2xi32> // error: byte 4 of %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<32xi8>
  %w = memref.view %m[%c8][] : memref<32xi8> to memref<2xi32>
  memref.store %k7, %w[%c0] {alignment = 8} : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A masked access promises the alignment of its start, unless no lane is active.
func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %mask = arith.constant dense<[false, true]> : vector<2xi1>
  vector.maskedstore %m[%c1], %mask, %v {alignment = 8} : memref<8xi32>, vector<2xi1>, vector<2xi32> // error: byte 4 of %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %mask = arith.constant dense<[false, false]> : vector<2xi1>
  vector.maskedstore %m[%c1], %mask, %v {alignment = 8} : memref<8xi32>, vector<2xi1>, vector<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A scatter promises that of each element.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[0, 3]> : vector<2xindex>
  vector.scatter %m[%c0] [%at], %all, %v {alignment = 8} : memref<8xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> // error: byte 12 of %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[0, 2]> : vector<2xindex>
  vector.scatter %m[%c0] [%at], %all, %v {alignment = 8} : memref<8xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// An assumption that does not hold gives a poison memref.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() {alignment = 32} : memref<8xi32>
  %a = memref.assume_alignment %m, 64 : memref<8xi32>
  memref.store %k7, %a[%c0] : memref<8xi32> // error: memref.assume_alignment that does not hold is poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() {alignment = 64} : memref<8xi32>
  %a = memref.assume_alignment %m, 64 : memref<8xi32>
  memref.store %k7, %a[%c0] : memref<8xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// Pointers have an alignment too.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
  llvm.store %k7, %p {alignment = 8 : i64} : i32, !llvm.ptr // error: only sure to be aligned to 4
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 {alignment = 8 : i64} : (i64) -> !llvm.ptr
  llvm.store %k7, %p {alignment = 8 : i64} : i32, !llvm.ptr
  vector.print str "done\n" // prints: done
  return
}
