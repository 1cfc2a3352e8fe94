// RUN: mlir-opt-22 %s --test-gpu-rewrite
// VERDICT: race
// DETAIL: in the target, data race on element [0] of %C (line 1 of @case_24010_kernel); write by memref.store at line 165 of @case_24010_kernel (block.x = 0, thread.x = 1); write by memref.store at line 165 of @case_24010_kernel (block.x = 0, thread.x = 0)
// PASS: test-gpu-rewrite
// PATTERN: (anonymous namespace)::GpuAllReduceRewrite on gpu.func
// LABEL: test pass
// NEEDS: gpu.all_reduce gpu.func gpu.launch_func gpu.module
// FUNCTION: case_24010
// INPUT: %A: memref<4x67xi32> = 4x67 elements, %B: memref<4x69xi32> = 4x69 elements
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: Nothing orders those stores.
// ABOUT: Several threads store different totals to one workgroup cell.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 24010
// FORMAT: 1

module attributes {gpu.container_module} {
  func.func @case_24010(%A: memref<4x67xi32>, %B: memref<4x69xi32>) {
    %c0 = arith.constant 0 : index
    %c65 = arith.constant 65 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @case_24010_kernel::@case_24010_kernel blocks in (%c2, %c1, %c1) threads in (%c65, %c1, %c1) args(%A : memref<4x67xi32>, %c0 : index, %c0 : index, %c0 : index, %B : memref<4x69xi32>)
    return
  }
  gpu.module @case_24010_kernel {
    gpu.func @case_24010_kernel(%A: memref<4x67xi32>, %n: index, %m: index, %p: index, %B: memref<4x69xi32>) kernel attributes {known_block_size = array<i32: 65, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      %load = memref.load %A[%n, %n] : memref<4x67xi32>
      %all_reduce = gpu.all_reduce add %load uniform {
      } : (i32) -> i32
      gpu.return
    }
  }
  memref.global "private" @input_0 : memref<4x67xi32> = dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67], [68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 134], [135, 136, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 149, 150, 151, 152, 153, 154, 155, 156, 157, 158, 159, 160, 161, 162, 163, 164, 165, 166, 167, 168, 169, 170, 171, 172, 173, 174, 175, 176, 177, 178, 179, 180, 181, 182, 183, 184, 185, 186, 187, 188, 189, 190, 191, 192, 193, 194, 195, 196, 197, 198, 199, 200, 201], [202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219, 220, 221, 222, 223, 224, 225, 226, 227, 228, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238, 239, 240, 241, 242, 243, 244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255, 256, 257, 258, 259, 260, 261, 262, 263, 264, 265, 266, 267, 268]]>
  memref.global "private" @input_1 : memref<4x69xi32> = dense<[[101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135, 136, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 149, 150, 151, 152, 153, 154, 155, 156, 157, 158, 159, 160, 161, 162, 163, 164, 165, 166, 167, 168, 169], [170, 171, 172, 173, 174, 175, 176, 177, 178, 179, 180, 181, 182, 183, 184, 185, 186, 187, 188, 189, 190, 191, 192, 193, 194, 195, 196, 197, 198, 199, 200, 201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215, 216, 217, 218, 219, 220, 221, 222, 223, 224, 225, 226, 227, 228, 229, 230, 231, 232, 233, 234, 235, 236, 237, 238], [239, 240, 241, 242, 243, 244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255, 256, 257, 258, 259, 260, 261, 262, 263, 264, 265, 266, 267, 268, 269, 270, 271, 272, 273, 274, 275, 276, 277, 278, 279, 280, 281, 282, 283, 284, 285, 286, 287, 288, 289, 290, 291, 292, 293, 294, 295, 296, 297, 298, 299, 300, 301, 302, 303, 304, 305, 306, 307], [308, 309, 310, 311, 312, 313, 314, 315, 316, 317, 318, 319, 320, 321, 322, 323, 324, 325, 326, 327, 328, 329, 330, 331, 332, 333, 334, 335, 336, 337, 338, 339, 340, 341, 342, 343, 344, 345, 346, 347, 348, 349, 350, 351, 352, 353, 354, 355, 356, 357, 358, 359, 360, 361, 362, 363, 364, 365, 366, 367, 368, 369, 370, 371, 372, 373, 374, 375, 376]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<4x67xi32>
    %input_1 = memref.get_global @input_1 : memref<4x69xi32>
    func.call @case_24010(%input_0, %input_1) : (memref<4x67xi32>, memref<4x69xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c67 = arith.constant 67 : index
    scf.for %i = %c0 to %c4 step %c1 {
      scf.for %j = %c0 to %c67 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<4x67xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_2 = arith.constant 1 : index
    %c4_2 = arith.constant 4 : index
    %c69 = arith.constant 69 : index
    scf.for %i = %c0_2 to %c4_2 step %c1_2 {
      scf.for %j = %c0_2 to %c69 step %c1_2 {
        %load_2 = memref.load %input_1[%i, %j] : memref<4x69xi32>
        vector.print %load_2 : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_24010(%A: memref<4x67xi32>, %B: memref<4x69xi32>) {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %c65 = arith.constant 65 : index
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %c2 = arith.constant 2 : index
// BEFORE:   gpu.launch_func @case_24010_kernel::@case_24010_kernel blocks in (%c2, %c1, %c1) threads in (%c65, %c1, %c1) args(%A : memref<4x67xi32>, %c0 : index, %c0 : index, %c0 : index, %B : memref<4x69xi32>)
// BEFORE:   return
// BEFORE: }
// BEFORE: gpu.module @case_24010_kernel {
// BEFORE:   gpu.func @case_24010_kernel(%A: memref<4x67xi32>, %n: index, %m: index, %p: index, %B: memref<4x69xi32>) kernel attributes {known_block_size = array<i32: 65, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
// BEFORE:     %load = memref.load %A[%n, %n] : memref<4x67xi32>
// BEFORE:     %all_reduce = gpu.all_reduce add %load uniform {
// BEFORE:     } : (i32) -> i32
// BEFORE:     gpu.return
// BEFORE:   }
// BEFORE: }

// AFTER: func.func @case_24010(%A: memref<4x67xi32>, %B: memref<4x69xi32>) {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %c65 = arith.constant 65 : index
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %c2 = arith.constant 2 : index
// AFTER:   gpu.launch_func @case_24010_kernel::@case_24010_kernel blocks in (%c2, %c1, %c1) threads in (%c65, %c1, %c1) args(%A : memref<4x67xi32>, %c0 : index, %c0 : index, %c0 : index, %B : memref<4x69xi32>)
// AFTER:   return
// AFTER: }
// AFTER: gpu.module @case_24010_kernel {
// AFTER:   gpu.func @case_24010_kernel(%A: memref<4x67xi32>, %n: index, %m: index, %p: index, %B: memref<4x69xi32>) workgroup(%C: memref<32xi32, #gpu.address_space<workgroup>>) kernel attributes {known_block_size = array<i32: 65, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
// AFTER:     %c0 = arith.constant 0 : index
// AFTER:     %c16_i32 = arith.constant 16 : i32
// AFTER:     %c8_i32 = arith.constant 8 : i32
// AFTER:     %c4_i32 = arith.constant 4 : i32
// AFTER:     %c2_i32 = arith.constant 2 : i32
// AFTER:     %c1_i32 = arith.constant 1 : i32
// AFTER:     %c32_i32 = arith.constant 32 : i32
// AFTER:     %c0_i32 = arith.constant 0 : i32
// AFTER:     %c31_i32 = arith.constant 31 : i32
// AFTER:     %load = memref.load %A[%n, %n] : memref<4x67xi32>
// AFTER:     %block_dim = gpu.block_dim x
// AFTER:     %index_cast = arith.index_cast %block_dim : index to i32
// AFTER:     %block_dim_2 = gpu.block_dim y
// AFTER:     %index_cast_2 = arith.index_cast %block_dim_2 : index to i32
// AFTER:     %block_dim_3 = gpu.block_dim z
// AFTER:     %index_cast_3 = arith.index_cast %block_dim_3 : index to i32
// AFTER:     %thread_id = gpu.thread_id x
// AFTER:     %index_cast_4 = arith.index_cast %thread_id : index to i32
// AFTER:     %thread_id_2 = gpu.thread_id y
// AFTER:     %index_cast_5 = arith.index_cast %thread_id_2 : index to i32
// AFTER:     %thread_id_3 = gpu.thread_id z
// AFTER:     %index_cast_6 = arith.index_cast %thread_id_3 : index to i32
// AFTER:     %muli = arith.muli %index_cast_6, %index_cast_2 : i32
// AFTER:     %addi = arith.addi %muli, %index_cast_5 : i32
// AFTER:     %muli_2 = arith.muli %addi, %index_cast : i32
// AFTER:     %muli_3 = arith.muli %index_cast, %index_cast_2 : i32
// AFTER:     %addi_2 = arith.addi %muli_2, %index_cast_4 : i32
// AFTER:     %muli_4 = arith.muli %muli_3, %index_cast_3 : i32
// AFTER:     %andi = arith.andi %addi_2, %c31_i32 : i32
// AFTER:     %cmpi = arith.cmpi eq, %andi, %c0_i32 : i32
// AFTER:     %subi = arith.subi %addi_2, %andi : i32
// AFTER:     %subi_2 = arith.subi %muli_4, %subi : i32
// AFTER:     %cmpi_2 = arith.cmpi slt, %subi_2, %c32_i32 : i32
// AFTER:     cf.cond_br %cmpi_2, ^bb1, ^bb17
// AFTER:   ^bb1:
// AFTER:     %shuffle, %shuffle_2 = gpu.shuffle xor %load, %c1_i32, %subi_2 : i32
// AFTER:     cf.cond_br %shuffle_2, ^bb2, ^bb3
// AFTER:   ^bb2:
// AFTER:     %addi_3 = arith.addi %load, %shuffle : i32
// AFTER:     cf.br ^bb4(%addi_3 : i32)
// AFTER:   ^bb3:
// AFTER:     cf.br ^bb4(%load : i32)
// AFTER:   ^bb4(%arg: i32):
// AFTER:     %shuffle_3, %shuffle_4 = gpu.shuffle xor %arg, %c2_i32, %subi_2 : i32
// AFTER:     cf.cond_br %shuffle_4, ^bb5, ^bb6
// AFTER:   ^bb5:
// AFTER:     %addi_4 = arith.addi %arg, %shuffle_3 : i32
// AFTER:     cf.br ^bb7(%addi_4 : i32)
// AFTER:   ^bb6:
// AFTER:     cf.br ^bb7(%arg : i32)
// AFTER:   ^bb7(%arg_2: i32):
// AFTER:     %shuffle_5, %shuffle_6 = gpu.shuffle xor %arg_2, %c4_i32, %subi_2 : i32
// AFTER:     cf.cond_br %shuffle_6, ^bb8, ^bb9
// AFTER:   ^bb8:
// AFTER:     %addi_5 = arith.addi %arg_2, %shuffle_5 : i32
// AFTER:     cf.br ^bb10(%addi_5 : i32)
// AFTER:   ^bb9:
// AFTER:     cf.br ^bb10(%arg_2 : i32)
// AFTER:   ^bb10(%arg_3: i32):
// AFTER:     %shuffle_7, %shuffle_8 = gpu.shuffle xor %arg_3, %c8_i32, %subi_2 : i32
// AFTER:     cf.cond_br %shuffle_8, ^bb11, ^bb12
// AFTER:   ^bb11:
// AFTER:     %addi_6 = arith.addi %arg_3, %shuffle_7 : i32
// AFTER:     cf.br ^bb13(%addi_6 : i32)
// AFTER:   ^bb12:
// AFTER:     cf.br ^bb13(%arg_3 : i32)
// AFTER:   ^bb13(%arg_4: i32):
// AFTER:     %shuffle_9, %shuffle_10 = gpu.shuffle xor %arg_4, %c16_i32, %subi_2 : i32
// AFTER:     cf.cond_br %shuffle_10, ^bb14, ^bb15
// AFTER:   ^bb14:
// AFTER:     %addi_7 = arith.addi %arg_4, %shuffle_9 : i32
// AFTER:     cf.br ^bb16(%addi_7 : i32)
// AFTER:   ^bb15:
// AFTER:     cf.br ^bb16(%arg_4 : i32)
// AFTER:   ^bb16(%arg_5: i32):
// AFTER:     cf.br ^bb18(%arg_5 : i32)
// AFTER:   ^bb17:
// AFTER:     %shuffle_11, %shuffle_12 = gpu.shuffle xor %load, %c1_i32, %c32_i32 : i32
// AFTER:     %addi_8 = arith.addi %load, %shuffle_11 : i32
// AFTER:     %shuffle_13, %shuffle_14 = gpu.shuffle xor %addi_8, %c2_i32, %c32_i32 : i32
// AFTER:     %addi_9 = arith.addi %addi_8, %shuffle_13 : i32
// AFTER:     %shuffle_15, %shuffle_16 = gpu.shuffle xor %addi_9, %c4_i32, %c32_i32 : i32
// AFTER:     %addi_10 = arith.addi %addi_9, %shuffle_15 : i32
// AFTER:     %shuffle_17, %shuffle_18 = gpu.shuffle xor %addi_10, %c8_i32, %c32_i32 : i32
// AFTER:     %addi_11 = arith.addi %addi_10, %shuffle_17 : i32
// AFTER:     %shuffle_19, %shuffle_20 = gpu.shuffle xor %addi_11, %c16_i32, %c32_i32 : i32
// AFTER:     %addi_12 = arith.addi %addi_11, %shuffle_19 : i32
// AFTER:     cf.br ^bb18(%addi_12 : i32)
// AFTER:   ^bb18(%arg_6: i32):
// AFTER:     cf.cond_br %cmpi, ^bb19, ^bb20
// AFTER:   ^bb19:
// AFTER:     %divsi = arith.divsi %addi_2, %c32_i32 : i32
// AFTER:     %index_cast_7 = arith.index_cast %divsi : i32 to index
// AFTER:     memref.store %arg_6, %C[%index_cast_7] {nontemporal = false} : memref<32xi32, #gpu.address_space<workgroup>>
// AFTER:     cf.br ^bb21
// AFTER:   ^bb20:
// AFTER:     cf.br ^bb21
// AFTER:   ^bb21:
// AFTER:     gpu.barrier
// AFTER:     %addi_13 = arith.addi %muli_4, %c31_i32 : i32
// AFTER:     %divsi_2 = arith.divsi %addi_13, %c32_i32 : i32
// AFTER:     %cmpi_3 = arith.cmpi slt, %addi_2, %divsi_2 : i32
// AFTER:     cf.cond_br %cmpi_3, ^bb22, ^bb41
// AFTER:   ^bb22:
// AFTER:     %index_cast_8 = arith.index_cast %addi_2 : i32 to index
// AFTER:     %load_2 = memref.load %C[%index_cast_8] {nontemporal = false} : memref<32xi32, #gpu.address_space<workgroup>>
// AFTER:     %cmpi_4 = arith.cmpi slt, %divsi_2, %c32_i32 : i32
// AFTER:     cf.cond_br %cmpi_4, ^bb23, ^bb39
// AFTER:   ^bb23:
// AFTER:     %shuffle_21, %shuffle_22 = gpu.shuffle xor %load_2, %c1_i32, %divsi_2 : i32
// AFTER:     cf.cond_br %shuffle_22, ^bb24, ^bb25
// AFTER:   ^bb24:
// AFTER:     %addi_14 = arith.addi %load_2, %shuffle_21 : i32
// AFTER:     cf.br ^bb26(%addi_14 : i32)
// AFTER:   ^bb25:
// AFTER:     cf.br ^bb26(%load_2 : i32)
// AFTER:   ^bb26(%arg_7: i32):
// AFTER:     %shuffle_23, %shuffle_24 = gpu.shuffle xor %arg_7, %c2_i32, %divsi_2 : i32
// AFTER:     cf.cond_br %shuffle_24, ^bb27, ^bb28
// AFTER:   ^bb27:
// AFTER:     %addi_15 = arith.addi %arg_7, %shuffle_23 : i32
// AFTER:     cf.br ^bb29(%addi_15 : i32)
// AFTER:   ^bb28:
// AFTER:     cf.br ^bb29(%arg_7 : i32)
// AFTER:   ^bb29(%arg_8: i32):
// AFTER:     %shuffle_25, %shuffle_26 = gpu.shuffle xor %arg_8, %c4_i32, %divsi_2 : i32
// AFTER:     cf.cond_br %shuffle_26, ^bb30, ^bb31
// AFTER:   ^bb30:
// AFTER:     %addi_16 = arith.addi %arg_8, %shuffle_25 : i32
// AFTER:     cf.br ^bb32(%addi_16 : i32)
// AFTER:   ^bb31:
// AFTER:     cf.br ^bb32(%arg_8 : i32)
// AFTER:   ^bb32(%arg_9: i32):
// AFTER:     %shuffle_27, %shuffle_28 = gpu.shuffle xor %arg_9, %c8_i32, %divsi_2 : i32
// AFTER:     cf.cond_br %shuffle_28, ^bb33, ^bb34
// AFTER:   ^bb33:
// AFTER:     %addi_17 = arith.addi %arg_9, %shuffle_27 : i32
// AFTER:     cf.br ^bb35(%addi_17 : i32)
// AFTER:   ^bb34:
// AFTER:     cf.br ^bb35(%arg_9 : i32)
// AFTER:   ^bb35(%arg_10: i32):
// AFTER:     %shuffle_29, %shuffle_30 = gpu.shuffle xor %arg_10, %c16_i32, %divsi_2 : i32
// AFTER:     cf.cond_br %shuffle_30, ^bb36, ^bb37
// AFTER:   ^bb36:
// AFTER:     %addi_18 = arith.addi %arg_10, %shuffle_29 : i32
// AFTER:     cf.br ^bb38(%addi_18 : i32)
// AFTER:   ^bb37:
// AFTER:     cf.br ^bb38(%arg_10 : i32)
// AFTER:   ^bb38(%arg_11: i32):
// AFTER:     cf.br ^bb40(%arg_11 : i32)
// AFTER:   ^bb39:
// AFTER:     %shuffle_31, %shuffle_32 = gpu.shuffle xor %load_2, %c1_i32, %c32_i32 : i32
// AFTER:     %addi_19 = arith.addi %load_2, %shuffle_31 : i32
// AFTER:     %shuffle_33, %shuffle_34 = gpu.shuffle xor %addi_19, %c2_i32, %c32_i32 : i32
// AFTER:     %addi_20 = arith.addi %addi_19, %shuffle_33 : i32
// AFTER:     %shuffle_35, %shuffle_36 = gpu.shuffle xor %addi_20, %c4_i32, %c32_i32 : i32
// AFTER:     %addi_21 = arith.addi %addi_20, %shuffle_35 : i32
// AFTER:     %shuffle_37, %shuffle_38 = gpu.shuffle xor %addi_21, %c8_i32, %c32_i32 : i32
// AFTER:     %addi_22 = arith.addi %addi_21, %shuffle_37 : i32
// AFTER:     %shuffle_39, %shuffle_40 = gpu.shuffle xor %addi_22, %c16_i32, %c32_i32 : i32
// AFTER:     %addi_23 = arith.addi %addi_22, %shuffle_39 : i32
// AFTER:     cf.br ^bb40(%addi_23 : i32)
// AFTER:   ^bb40(%arg_12: i32):
// AFTER:     memref.store %arg_12, %C[%c0] {nontemporal = false} : memref<32xi32, #gpu.address_space<workgroup>>
// AFTER:     cf.br ^bb42
// AFTER:   ^bb41:
// AFTER:     cf.br ^bb42
// AFTER:   ^bb42:
// AFTER:     gpu.barrier
// AFTER:     gpu.return
// AFTER:   }
// AFTER: }
