// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(convert-gpu-to-spirv)'
// VERDICT: race
// DETAIL: in the target, data race on element [0, 0] of %A; read by memref.load at block.x = 0, thread.x = 1, thread.y = 0; write by memref.store at block.x = 0, thread.x = 0, thread.y = 0
// PASS: convert-gpu-to-spirv
// EFFECT: other-value
// NEEDS: arith.addi arith.muli gpu.barrier gpu.func gpu.launch_func gpu.module gpu.thread_id
// FUNCTION: case_333
// INPUT: %A: memref<19x3xi32> = 19x3 elements
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: `gpu.barrier` makes all accesses visible. Without `UniformMemory`, one thread reads a cell while another writes it.
// ABOUT: The barrier names only workgroup memory, so it does not order accesses to storage buffers.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 3, case 333
// FORMAT: 1

module attributes {gpu.container_module} {
  func.func @case_333(%A: memref<19x3xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @case_333_kernel::@case_333_kernel blocks in (%c1, %c1, %c1) threads in (%c8, %c2, %c1) args(%c0_i32 : i32, %A : memref<19x3xi32>)
    return
  }
  gpu.module @case_333_kernel [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8, Int16, Int64, Float16, Float64, Int64Atomics, StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, SPV_KHR_16bit_storage]>, #spirv.resource_limits<>>] {
    gpu.func @case_333_kernel(%x: i32, %A: memref<19x3xi32>) kernel attributes {known_block_size = array<i32: 8, 2, 1>, known_grid_size = array<i32: 1, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
      %c0 = arith.constant 0 : index
      %thread_id = gpu.thread_id x
      %thread_id_2 = gpu.thread_id y
      %c8 = arith.constant 8 : index
      %muli = arith.muli %thread_id_2, %c8 : index
      %addi = arith.addi %muli, %thread_id : index
      memref.store %x, %A[%addi, %c0] : memref<19x3xi32>
      gpu.barrier
      %load = memref.load %A[%c0, %c0] : memref<19x3xi32>
      gpu.return
    }
  }
  memref.global "private" @input_0 : memref<19x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12], [13, 14, 15], [16, 17, 18], [19, 20, 21], [22, 23, 24], [25, 26, 27], [28, 29, 30], [31, 32, 33], [34, 35, 36], [37, 38, 39], [40, 41, 42], [43, 44, 45], [46, 47, 48], [49, 50, 51], [52, 53, 54], [55, 56, 57]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<19x3xi32>
    func.call @case_333(%input_0) : (memref<19x3xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c19 = arith.constant 19 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c19 step %c1 {
      scf.for %j = %c0 to %c3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<19x3xi32>
        vector.print %load : i32
      }
    }
    return
  }
}
