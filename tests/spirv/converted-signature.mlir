// The pass makes a `spirv.func` that takes a pointer and an `i32`.
// PASSES: --convert-scf-to-spirv
// VERDICT: agrees
// PLANT: spirv.IMul => spirv.IAdd
func.func @choose(%A: memref<4xi32, #spirv.storage_class<Workgroup>>, %i: index, %flag: i1) -> index {
  %result = scf.if %flag -> index {
    %v = memref.load %A[%i] : memref<4xi32, #spirv.storage_class<Workgroup>>
    %square = arith.muli %v, %v : i32
    memref.store %square, %A[%i] : memref<4xi32, #spirv.storage_class<Workgroup>>
    scf.yield %i : index
  } else {
    %one = arith.constant 1 : index
    scf.yield %one : index
  }
  return %result : index
}
