// The llvm dialect: memory by bytes, aggregates, calls of the runner's library, and casts in partly lowered code.

llvm.mlir.global private constant @greeting("two\00")
llvm.mlir.global internal @pair() : !llvm.struct<(i8, i32)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, i32)>
  %1 = llvm.mlir.constant(7 : i32) : i32
  %2 = llvm.insertvalue %1, %0[1] : !llvm.struct<(i8, i32)>
  llvm.return %2 : !llvm.struct<(i8, i32)>
}
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @puts(!llvm.ptr)

func.func @main() {
  %text = llvm.mlir.addressof @greeting : !llvm.ptr
  // prints: two
  llvm.call @puts(%text) : (!llvm.ptr) -> ()

  // The second field is padded to its alignment.
  %pair = llvm.mlir.addressof @pair : !llvm.ptr
  %field = llvm.getelementptr %pair[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %seven = llvm.load %field : !llvm.ptr -> i32
  // prints: 7
  vector.print %seven : i32

  // A pointer keeps its buffer through memory and through an integer.
  %sixteen = llvm.mlir.constant(16 : index) : i64
  %heap = llvm.call @malloc(%sixteen) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %field : !llvm.ptr to i64
  llvm.store %address, %heap : i64, !llvm.ptr
  %again = llvm.load %heap : !llvm.ptr -> !llvm.ptr
  %bytes = llvm.load %again {alignment = 4 : i64} : !llvm.ptr -> vector<4xi8>
  // prints: ( 7, 0, 0, 0 )
  vector.print %bytes : vector<4xi8>
  llvm.call @free(%heap) : (!llvm.ptr) -> ()

  // The lanes of a vector of i1 are packed.
  %bits = llvm.load %field : !llvm.ptr -> vector<4xi1>
  // prints: ( 1, 1, 1, 0 )
  vector.print %bits : vector<4xi1>

  %largest = llvm.mlir.constant(2147483647 : i32) : i32
  %sum = "llvm.intr.sadd.with.overflow"(%largest, %seven) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %overflows = llvm.extractvalue %sum[1] : !llvm.struct<(i32, i1)>
  %saturated = llvm.intr.sadd.sat(%largest, %seven) : (i32, i32) -> i32
  %rotated = llvm.intr.fshl(%largest, %largest, %seven) : (i32, i32, i32) -> i32
  %chosen = llvm.select %overflows, %saturated, %seven : i1, i32
  %both = vector.from_elements %chosen, %rotated : vector<2xi32>
  // prints: ( 2147483647, -65 )
  vector.print %both : vector<2xi32>
  return
}

// -----

// A descriptor and its memref share their buffer.
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>

func.func @main() {
  %buffer = memref.alloca() : memref<4xi16>
  %lowered = builtin.unrealized_conversion_cast %buffer : memref<4xi16> to !descriptor
  %pointer = llvm.extractvalue %lowered[1] : !descriptor
  %word = llvm.mlir.constant(0x0004000300020001 : i64) : i64
  llvm.store %word, %pointer {alignment = 2 : i64} : i64, !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %0 = llvm.insertvalue %one, %lowered[2] : !descriptor
  %1 = llvm.insertvalue %two, %0[3, 0] : !descriptor
  %2 = llvm.insertvalue %two, %1[4, 0] : !descriptor
  %odd = builtin.unrealized_conversion_cast %2 : !descriptor to memref<2xi16, strided<[2], offset: 1>>
  %c1 = builtin.unrealized_conversion_cast %one : i64 to index
  %last = memref.load %odd[%c1] : memref<2xi16, strided<[2], offset: 1>>
  // prints: 4
  vector.print %last : i16
  return
}

// -----

// A view of bytes moves the pointer, and a subview only the offset.
func.func @main() {
  %c8 = arith.constant 8 : index
  %bytes = memref.alloc() : memref<32xi8>
  %view = memref.view %bytes[%c8][] : memref<32xi8> to memref<4xf32>
  %part = memref.subview %view[2] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  %start = memref.extract_aligned_pointer_as_index %bytes : memref<32xi8> -> index
  %pointer = memref.extract_aligned_pointer_as_index %part : memref<2xf32, strided<[1], offset: 2>> -> index
  %distance = arith.subi %pointer, %start : index
  // prints: 8
  vector.print %distance : index
  return
}
