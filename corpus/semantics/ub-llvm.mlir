// Undefined behaviour and poison in the llvm dialect.

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.store %one, %cell : i64, !llvm.ptr // error: outside
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %value = llvm.load %null : !llvm.ptr -> i8 // error: null
  llvm.return
}

// -----

// Without `inbounds`, a pointer may leave its buffer and come back.
llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %far = llvm.getelementptr %cell[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %back = llvm.getelementptr %far[-2] : (!llvm.ptr) -> !llvm.ptr, i32
  %0 = llvm.load %back : !llvm.ptr -> i32
  %poison = llvm.getelementptr inbounds %far[-2] : (!llvm.ptr) -> !llvm.ptr, i32
  %1 = llvm.load %poison : !llvm.ptr -> i32 // error: poison
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %end = llvm.getelementptr inbounds|nuw %cell[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %back = llvm.getelementptr nuw %end[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  %0 = llvm.load %back : !llvm.ptr -> i32 // error: poison
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %odd = llvm.getelementptr %cell[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %0 = llvm.load %odd {alignment = 2 : i64} : !llvm.ptr -> i16 // error: align
  llvm.return
}

// -----

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %heap = llvm.call @malloc(%one) : (i64) -> !llvm.ptr
  llvm.call @free(%heap) : (!llvm.ptr) -> ()
  %other = llvm.call @malloc(%one) : (i64) -> !llvm.ptr
  %0 = llvm.load %heap : !llvm.ptr -> i8 // error: after
  llvm.return
}

// -----

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %heap = llvm.call @malloc(%one) : (i64) -> !llvm.ptr
  %end = llvm.getelementptr %heap[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @free(%end) : (!llvm.ptr) -> () // error: dealloc
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %mark = llvm.intr.stacksave : !llvm.ptr
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.intr.stackrestore %mark : !llvm.ptr
  %0 = llvm.load %cell : !llvm.ptr -> i32 // error: after
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %next = llvm.getelementptr %cell[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %two = llvm.add %one, %one : i64
  "llvm.intr.memcpy"(%cell, %next, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> () // error: overlap
  llvm.return
}

// -----

llvm.func @printI64(i64)

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %0 = llvm.or disjoint %one, %one : i64
  llvm.call @printI64(%0) : (i64) -> () // error: poison
  llvm.return
}

// -----

llvm.func @printI64(i64)

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %zero = llvm.sub %one, %one : i64
  %0 = "llvm.intr.ctlz"(%zero) <{is_zero_poison = true}> : (i64) -> i64
  llvm.call @printI64(%0) : (i64) -> () // error: poison
  llvm.return
}

// -----

llvm.func @printI64(i64)

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %lanes = llvm.mlir.zero : vector<1xi64>
  %0 = llvm.extractelement %lanes[%one : i64] : vector<1xi64>
  llvm.call @printI64(%0) : (i64) -> () // error: poison
  llvm.return
}

// -----

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %false = llvm.mlir.constant(false) : i1
  llvm.intr.assume %false : i1 // error: the assumption is false
  llvm.return
}
