// PASSES: --map-memref-spirv-storage-class --convert-memref-to-spirv
// VERDICT: agrees
// PLANT: value = 8 : i32 => value = 7 : i32
// PLANT: value = 5 : i32 => value = 50 : i32
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @copy(%from: memref<3x4xf32, strided<[8, 1], offset: 5>>, %to: memref<3x4xf32>, %i: index, %j: index) {
    %v = memref.load %from[%i, %j] : memref<3x4xf32, strided<[8, 1], offset: 5>>
    memref.store %v, %to[%i, %j] : memref<3x4xf32>
    return
  }
}
