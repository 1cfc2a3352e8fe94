// PASSES: --convert-gpu-to-spirv
// VERDICT: agrees
// PLANT: AcquireRelease|WorkgroupMemory => AcquireRelease
// PLANT: GroupNonUniformIAdd => GroupNonUniformIMul
// PLANT: ShuffleXor => Shuffle
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float64, StorageBuffer8BitAccess, GroupNonUniformArithmetic, GroupNonUniformShuffle, GroupNonUniformClustered], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>} {
  func.func @host(%A: memref<32xi32>) {
    %one = arith.constant 1 : index
    %threads = arith.constant 32 : index
    gpu.launch_func @kernels::@kernel blocks in (%one, %one, %one) threads in (%threads, %one, %one) args(%A: memref<32xi32>)
    return
  }
  gpu.module @kernels {
    gpu.func @kernel(%A: memref<32xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %t = gpu.thread_id x
      %shared = memref.alloc() : memref<32xi32, #spirv.storage_class<Workgroup>>
      %v = memref.load %A[%t] : memref<32xi32>
      memref.store %v, %shared[%t] : memref<32xi32, #spirv.storage_class<Workgroup>>
      gpu.barrier
      %c31 = arith.constant 31 : index
      %other = arith.subi %c31, %t : index
      %w = memref.load %shared[%other] : memref<32xi32, #spirv.storage_class<Workgroup>>
      %two = arith.constant 2 : i32
      %lanes = arith.constant 32 : i32
      %moved, %valid = gpu.shuffle xor %w, %two, %lanes : i32
      %sum = gpu.subgroup_reduce add %v cluster(size = 4) : (i32) -> i32
      %both = arith.xori %moved, %sum : i32
      memref.store %both, %A[%t] : memref<32xi32>
      gpu.return
    }
  }
}
