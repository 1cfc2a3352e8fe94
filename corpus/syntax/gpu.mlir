// Kernels, launches and what work items do together.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%a: memref<8xi32>, %x: i32) workgroup(%shared: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
      %id = gpu.thread_id x upper_bound 8
      %other, %valid = gpu.shuffle down %x, %x, %x : i32
      %sum = gpu.subgroup_reduce add %other uniform cluster(size = 4, stride = 2) : (i32) -> i32
      gpu.barrier
      gpu.printf "%d\n", %sum : i32
      gpu.return
    }
  }
  func.func @host(%n: index, %x: i32) {
    %start = gpu.wait async
    %a, %ready = gpu.alloc async [%start] () : memref<8xi32>
    %done = gpu.launch_func async [%ready] @kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<8xi32>, %x : i32)
    gpu.wait [%done]
    %size = arith.addi %n, %n : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %size, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %size, %sy = %n, %sz = %n) dynamic_shared_memory_size %x private(%own: memref<1xi32, 5>) {
      %mine = affine.load %a[%tx] : memref<8xi32>
      %all = gpu.all_reduce %mine {
      ^bb0(%lhs: i32, %rhs: i32):
        gpu.yield %lhs : i32
      } : (i32) -> i32
      %most = gpu.all_reduce maxsi %all uniform {} : (i32) -> i32
      gpu.terminator
    }
    gpu.dealloc %a : memref<8xi32>
    return
  }
}
