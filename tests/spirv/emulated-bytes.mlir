// PASSES: --convert-gpu-to-spirv
// VERDICT: unsupported
// SAYS: emulates i8 in 32 bits
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @host(%A: memref<8xi32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 8 : index
    gpu.launch_func @kernels::@kernel blocks in (%one, %one, %one) threads in (%threads, %one, %one) args(%A: memref<8xi32>)
    return
  }
  gpu.module @kernels {
    gpu.func @kernel(%A: memref<8xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %t = gpu.thread_id x
      %v = memref.load %A[%t] : memref<8xi32>
      %byte = arith.trunci %v : i32 to i8
      %three = arith.constant 3 : i8
      %third = arith.divsi %byte, %three : i8
      %wide = arith.extsi %third : i8 to i32
      memref.store %wide, %A[%t] : memref<8xi32>
      gpu.return
    }
  }
}
