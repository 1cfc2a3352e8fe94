// Reading a neighbour needs a barrier.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

// also: read by memref.load at block.x = 0, thread.x = 0
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<4xi32, #gpu.address_space<workgroup>>) {
    %v = memref.load %g[%tx] : memref<8xi32>
    memref.store %v, %tile[%tx] : memref<4xi32, #gpu.address_space<workgroup>> // error: data race on element [1] of %tile
    // No barrier.
    %other = arith.xori %tx, %c1 : index
    %w = memref.load %tile[%other] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %w, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%tile : memref<4xi32, #gpu.address_space<workgroup>>) {
    %v = memref.load %g[%tx] : memref<8xi32>
    memref.store %v, %tile[%tx] : memref<4xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    %w = memref.load %tile[%other] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %w, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 2
  return
}

// -----

// A barrier does not order blocks.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%tx] : memref<8xi32> // error: data race
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    memref.store %v, %g[%other] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%tx] : memref<8xi32>
    gpu.barrier
    %other = arith.xori %tx, %c1 : index
    memref.store %v, %g[%other] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 2
  return
}

// -----

// A barrier that only some threads reach.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %c1 : index
    scf.if %inside {
      gpu.barrier // error: do not all reach
    }
    gpu.terminator
  }
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %bx, %c1 : index
    scf.if %inside {
      gpu.barrier
    }
    gpu.terminator
  }
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A launch size below 1.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c0, %gy = %c1, %gz = %c1) // error: launch size of 0
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  vector.print %k1 : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  vector.print %k1 : i32 // prints: 1
  return
}

// -----

// A shuffle orders the accesses of its lanes, and of no others.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%c0] : memref<8xi32>
    %s, %valid = gpu.shuffle xor %v, %k1, %k2 : i32
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %sum = arith.addi %s, %v : i32
      memref.store %sum, %g[%c0] : memref<8xi32> // error: data race
    }
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k4 = arith.constant 4 : i32
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%c0] : memref<8xi32>
    %s, %valid = gpu.shuffle xor %v, %k1, %k4 : i32
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %sum = arith.addi %s, %v : i32
      memref.store %sum, %g[%c0] : memref<8xi32>
    }
    gpu.terminator
  }
  %seen = memref.load %g[%c0] : memref<8xi32>
  vector.print %seen : i32 // prints: 2
  return
}

// -----

// The first `width` lanes must all be there.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  %k3 = arith.constant 3 : i32
  %k9 = arith.constant 9 : i32
  %km1 = arith.constant -1 : i32
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%tx] : memref<8xi32>
    %s, %valid = gpu.shuffle down %v, %k3, %k9 : i32 // error: do not all reach
    %w = arith.select %valid, %s, %km1 : i32
    memref.store %w, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c4] : memref<8xi32>
  vector.print %seen : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c4 = arith.constant 4 : index
  %k3 = arith.constant 3 : i32
  %k8 = arith.constant 8 : i32
  %km1 = arith.constant -1 : i32
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %g[%tx] : memref<8xi32>
    %s, %valid = gpu.shuffle down %v, %k3, %k8 : i32
    %w = arith.select %valid, %s, %km1 : i32
    memref.store %w, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %seen = memref.load %g[%c4] : memref<8xi32>
  vector.print %seen : i32 // prints: 8
  return
}

// -----

// Reductions over a block and over clusters, and an atomic across blocks.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %c33 = arith.constant 33 : index
  %c0 = arith.constant 0 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %all = gpu.all_reduce add %id uniform {} : (i32) -> i32
    %some = gpu.subgroup_reduce maxsi %id uniform cluster(size = 4) : (i32) -> i32
    %chosen = arith.cmpi eq, %tx, %c33 : index
    scf.if %chosen {
      %a = memref.atomic_rmw addi %all, %g[%c0] : (i32, memref<8xi32>) -> i32
      %b = memref.atomic_rmw maxs %some, %g[%c1] : (i32, memref<8xi32>) -> i32
    }
    gpu.terminator
  }
  %v = vector.load %g[%c0] : memref<8xi32>, vector<2xi32>
  vector.print %v : vector<2xi32> // prints: ( 1561, 35 )
  return
}
