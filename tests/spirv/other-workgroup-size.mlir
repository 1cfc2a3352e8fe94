// PASSES: --convert-gpu-to-spirv
// VERDICT: unsupported
// SAYS: workgroup size is not the constant block size
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float64, StorageBuffer8BitAccess, GroupNonUniformArithmetic, GroupNonUniformShuffle, GroupNonUniformClustered], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>} {
  func.func @host(%A: memref<8x3xi32>, %x: i32, %F: memref<8xi1>, %B: memref<8xindex>, %C: memref<i32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 8 : index
    gpu.launch_func @kernels::@kernel blocks in (%one, %one, %one) threads in (%threads, %one, %one) args(%A: memref<8x3xi32>, %x: i32, %F: memref<8xi1>, %B: memref<8xindex>, %C: memref<i32>)
    return
  }
  gpu.module @kernels {
    gpu.func @kernel(%A: memref<8x3xi32>, %x: i32, %F: memref<8xi1>, %B: memref<8xindex>, %C: memref<i32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %sum = scf.for %j = %c0 to %c3 step %c1 iter_args(%acc = %x) -> i32 {
        %v = memref.load %A[%t, %j] : memref<8x3xi32>
        %next = arith.subi %acc, %v : i32
        scf.yield %next : i32
      }
      %flag = memref.load %F[%t] : memref<8xi1>
      scf.if %flag {
        %wide = arith.index_cast %sum : i32 to index
        %low = arith.andi %wide, %c3 : index
        memref.store %low, %B[%t] : memref<8xindex>
      }
      %old = memref.atomic_rmw maxs %sum, %C[] : (i32, memref<i32>) -> i32
      gpu.return
    }
  }
}
