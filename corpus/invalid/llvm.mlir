llvm.func @f(%a: i32, %p: !llvm.ptr, %v: vector<2xi32>, %s: !llvm.struct<(i32)>) {
  %0 = llvm.sext %a : i32 to i8 // error: needs a wider result
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr, %v: vector<2xi32>, %s: !llvm.struct<(i32)>) {
  %0 = llvm.bitcast %p : !llvm.ptr to i64 // error: between a pointer and a number
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr, %v: vector<2xi32>, %s: !llvm.struct<(i32)>) {
  %0 = llvm.insertvalue %a, %s[1] : !llvm.struct<(i32)> // error: has no member at this position
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr, %v: vector<2xi32>, %s: !llvm.struct<(i32)>) {
  %0 = llvm.getelementptr %p[0, %a] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)> // error: needs the constant position of a field
  llvm.return
}

// -----

llvm.func @f(%a: i32, %p: !llvm.ptr, %v: vector<2xi32>, %s: !llvm.struct<(i32)>) {
  llvm.call @f(%a) : (i32) -> () // error: has arguments of types
  llvm.return
}
