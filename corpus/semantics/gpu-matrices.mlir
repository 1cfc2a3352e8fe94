// [[1, 2], [4, 5]] * [[2, 4], [3, 5]] is [[8, 14], [23, 41]].
// NOT-ON: gpu => mma
memref.global "private" @in : memref<6xf16> = dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]>
memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %in = memref.get_global @in : memref<6xf16>
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 3 : index} : memref<6xf16> -> !gpu.mma_matrix<2x2xf16, "AOp">
    %b = gpu.subgroup_mma_load_matrix %in[%c1] {leadDimension = 2 : index, transpose} : memref<6xf16> -> !gpu.mma_matrix<2x2xf16, "BOp">
    %c = gpu.subgroup_mma_load_matrix %g[%c0] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<2x2xf16, "AOp">, !gpu.mma_matrix<2x2xf16, "BOp"> -> !gpu.mma_matrix<2x2xf32, "COp">
    gpu.subgroup_mma_store_matrix %d, %g[%c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "COp">, memref<4xf32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %all : vector<4xf32> // prints: ( 18, 34, 53, 81 )
  return
}

// -----

// The type of an integer factor says how it is extended: [[-1, 0], [0, 1]] * [[255, 0], [0, 1]] + 7, negated.
// NOT-ON: gpu => mma
memref.global "private" @in : memref<4xi8> = dense<[-1, 0, 0, 1]>
memref.global "private" @g : memref<4xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %in = memref.get_global @in : memref<4xi8>
  %g = memref.get_global @g : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 2 : index} : memref<4xi8> -> !gpu.mma_matrix<2x2xsi8, "AOp">
    %b = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 2 : index} : memref<4xi8> -> !gpu.mma_matrix<2x2xui8, "BOp">
    %seven = arith.constant 7 : i32
    %c = gpu.subgroup_mma_constant_matrix %seven : !gpu.mma_matrix<2x2xi32, "COp">
    %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<2x2xsi8, "AOp">, !gpu.mma_matrix<2x2xui8, "BOp"> -> !gpu.mma_matrix<2x2xi32, "COp">
    %e = gpu.subgroup_mma_elementwise negates %d : (!gpu.mma_matrix<2x2xi32, "COp">) -> !gpu.mma_matrix<2x2xi32, "COp">
    gpu.subgroup_mma_store_matrix %e, %g[%c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xi32, "COp">, memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32> // prints: ( 248, -7, -7, -8 )
  return
}

// -----

// A loop carries a matrix, and a store transposes it.
// NOT-ON: gpu => mma
memref.global "private" @in : memref<6xf16> = dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]>
memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %in = memref.get_global @in : memref<6xf16>
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %h = gpu.subgroup_mma_load_matrix %in[%c0] {leadDimension = 2 : index} : memref<6xf16> -> !gpu.mma_matrix<2x2xf16, "COp">
    %step = gpu.subgroup_mma_elementwise extf %h : (!gpu.mma_matrix<2x2xf16, "COp">) -> !gpu.mma_matrix<2x2xf32, "COp">
    %c = gpu.subgroup_mma_load_matrix %g[%c0] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp">
    %c2 = arith.constant 2 : index
    %d = scf.for %i = %c0 to %c2 step %c1 iter_args(%left = %c) -> !gpu.mma_matrix<2x2xf32, "COp"> {
      %next = gpu.subgroup_mma_elementwise subf %left, %step : (!gpu.mma_matrix<2x2xf32, "COp">, !gpu.mma_matrix<2x2xf32, "COp">) -> !gpu.mma_matrix<2x2xf32, "COp">
      scf.yield %next : !gpu.mma_matrix<2x2xf32, "COp">
    }
    gpu.subgroup_mma_store_matrix %d, %g[%c0] {leadDimension = 2 : index, transpose} : !gpu.mma_matrix<2x2xf32, "COp">, memref<4xf32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %all : vector<4xf32> // prints: ( 8, 24, 16, 32 )
  return
}

// -----

// The second row ends past the buffer.
memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c = gpu.subgroup_mma_load_matrix %g[%c1] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: outside
    gpu.terminator
  }
  return
}

// -----

// A lane's store needs a barrier before the subgroup loads it.
memref.global "private" @g : memref<32xf32> = dense<1.0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %g = memref.get_global @g : memref<32xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %g[%tx] : memref<32xf32>
    %c = gpu.subgroup_mma_load_matrix %g[%c0] {leadDimension = 2 : index} : memref<32xf32> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: data race
    gpu.terminator
  }
  return
}

// -----

// Two subgroups update one matrix.
memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 64 : index
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c = gpu.subgroup_mma_load_matrix %g[%c0] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: data race
    %d = gpu.subgroup_mma_elementwise addf %c, %c : (!gpu.mma_matrix<2x2xf32, "COp">, !gpu.mma_matrix<2x2xf32, "COp">) -> !gpu.mma_matrix<2x2xf32, "COp">
    gpu.subgroup_mma_store_matrix %d, %g[%c0] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "COp">, memref<4xf32>
    gpu.terminator
  }
  return
}

// -----

memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 16 : index
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c = gpu.subgroup_mma_load_matrix %g[%c0] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp"> // inconclusive: that only some lanes reach
    gpu.terminator
  }
  return
}

// -----

memref.global "private" @g : memref<4xf32> = dense<[10.0, 20.0, 30.0, 40.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %g = memref.get_global @g : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c = gpu.subgroup_mma_load_matrix %g[%tx] {leadDimension = 2 : index} : memref<4xf32> -> !gpu.mma_matrix<2x2xf32, "COp"> // inconclusive: operands that differ between lanes
    gpu.terminator
  }
  return
}
