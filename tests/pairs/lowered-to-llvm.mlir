// VERDICT: agrees
// TARGET: func.func @f(%cells: memref<?xi32, strided<[?]>>, %i: index) -> (i32, index) => llvm.func @f(%base: !llvm.ptr, %first: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %i: i64) -> !pair
// TARGET: %x = memref.load %cells[%i] : memref<?xi32, strided<[?]>> => %n = llvm.mul %i, %stride : i64 %at = llvm.getelementptr %first[%n] : (!llvm.ptr, i64) -> !llvm.ptr, i32 %x = llvm.load %at : !llvm.ptr -> i32
// TARGET: return %x, %i : i32, index => %0 = llvm.mlir.poison : !pair %1 = llvm.insertvalue %x, %0[0] : !pair %2 = llvm.insertvalue %i, %1[1] : !pair llvm.return %2 : !pair
!pair = !llvm.struct<(i32, i64)>
func.func @f(%cells: memref<?xi32, strided<[?]>>, %i: index) -> (i32, index) {
  %x = memref.load %cells[%i] : memref<?xi32, strided<[?]>>
  return %x, %i : i32, index
}
