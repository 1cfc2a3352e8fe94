// A reversal through workgroup memory, in two blocks of 8 x 5 threads.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  %c41 = arith.constant 41 : index
  %c79 = arith.constant 79 : index
  %out = memref.alloc() : memref<80xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c5, %sz = %c1) workgroup(%tile: memref<40xi32, #gpu.address_space<workgroup>>) {
    %me = affine.linearize_index [%ty, %tx] by (5, 8) : index
    %cell = affine.apply affine_map<(d0, d1) -> (d0 * 40 + d1)>(%bx, %me)
    %value = arith.index_cast %cell : index to i32
    memref.store %value, %tile[%me] : memref<40xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.subi %c39, %me : index
    %seen = memref.load %tile[%other] : memref<40xi32, #gpu.address_space<workgroup>>
    memref.store %seen, %out[%cell] : memref<80xi32>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<80xi32>
  vector.print %r0 : i32  // prints: 39
  %r41 = memref.load %out[%c41] : memref<80xi32>
  vector.print %r41 : i32  // prints: 78
  %r79 = memref.load %out[%c79] : memref<80xi32>
  vector.print %r79 : i32  // prints: 40
  return
}
// -----
// Only the second subgroup shuffles, in a loop, while the first waits at a barrier.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c31 = arith.constant 31 : index
  %c32 = arith.constant 32 : index
  %c33 = arith.constant 33 : index
  %c64 = arith.constant 64 : index
  %out = memref.alloc() : memref<64xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i64
    %second = arith.cmpi uge, %tx, %c32 : index
    %sum = scf.if %second -> i64 {
      %width = arith.constant 32 : i32
      %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%partial = %own) -> i64 {
        %distance = arith.shli %c1, %i : index
        %offset = arith.index_cast %distance : index to i32
        %other, %valid = gpu.shuffle xor %partial, %offset, %width : i64
        %next = arith.addi %partial, %other : i64
        scf.yield %next : i64
      }
      scf.yield %total : i64
    } else {
      scf.yield %own : i64
    }
    memref.store %sum, %out[%tx] : memref<64xi64>
    gpu.barrier
    %mirror = arith.xori %tx, %c32 : index
    %seen = memref.load %out[%mirror] : memref<64xi64>
    gpu.barrier
    memref.store %seen, %out[%tx] : memref<64xi64>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<64xi64>
  vector.print %r0 : i64  // prints: 284
  %r31 = memref.load %out[%c31] : memref<64xi64>
  vector.print %r31 : i64  // prints: 476
  %r33 = memref.load %out[%c33] : memref<64xi64>
  vector.print %r33 : i64  // prints: 1
  return
}
// -----
// Shuffles in a partial subgroup: a source lane beyond the width is not valid.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c20 = arith.constant 20 : index
  %c32 = arith.constant 32 : index
  %c36 = arith.constant 36 : index
  %c37 = arith.constant 37 : index
  %out = memref.alloc() : memref<37xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c37, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    %two = arith.constant 2 : i32
    %width = arith.constant 5 : i32
    %none = arith.constant -1 : i32
    %below, %valid = gpu.shuffle down %own, %two, %width : i32
    %seen = arith.select %valid, %below, %none : i32
    memref.store %seen, %out[%tx] : memref<37xi32>
    gpu.terminator
  }
  %r2 = memref.load %out[%c2] : memref<37xi32>
  vector.print %r2 : i32  // prints: 4
  %r3 = memref.load %out[%c3] : memref<37xi32>
  vector.print %r3 : i32  // prints: -1
  %r20 = memref.load %out[%c20] : memref<37xi32>
  vector.print %r20 : i32  // prints: -1
  %r32 = memref.load %out[%c32] : memref<37xi32>
  vector.print %r32 : i32  // prints: 34
  %r36 = memref.load %out[%c36] : memref<37xi32>
  vector.print %r36 : i32  // prints: -1
  return
}
// -----
// Threads leave a loop of branches after different numbers of trips, and meet at a barrier behind it.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %out = memref.alloc() : memref<9xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c9, %sy = %c1, %sz = %c1) {
    cf.br ^test(%c0, %c0, %c1 : index, index, index)
  ^test(%i: index, %a: index, %b: index):
    %more = arith.cmpi ult, %i, %tx : index
    cf.cond_br %more, ^step, ^done
  ^step:
    %next = arith.addi %i, %c1 : index
    %sum = arith.addi %a, %b : index
    cf.br ^test(%next, %b, %sum : index, index, index)
  ^done:
    %wide = arith.index_cast %a : index to i64
    %total = gpu.all_reduce add %wide uniform {} : (i64) -> i64
    %all = arith.index_cast %total : i64 to index
    memref.store %a, %out[%tx] : memref<9xindex>
    gpu.barrier
    %mirror = arith.subi %c8, %tx : index
    %seen = memref.load %out[%mirror] : memref<9xindex>
    gpu.barrier
    %result = arith.muli %seen, %all : index
    memref.store %result, %out[%tx] : memref<9xindex>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<9xindex>
  vector.print %r0 : index  // prints: 1134
  %r3 = memref.load %out[%c3] : memref<9xindex>
  vector.print %r3 : index  // prints: 270
  %r8 = memref.load %out[%c8] : memref<9xindex>
  vector.print %r8 : index  // prints: 0
  return
}
// -----
// Reductions over clusters of a subgroup, and over a full block.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %c1023 = arith.constant 1023 : index
  %c1024 = arith.constant 1024 : index
  %out = memref.alloc() : memref<1024xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1024, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    %cluster = gpu.subgroup_reduce add %own cluster(size = 4, stride = 2) : (i32) -> i32
    %most = gpu.all_reduce maxsi %cluster uniform {} : (i32) -> i32
    %result = arith.subi %most, %cluster : i32
    memref.store %result, %out[%tx] : memref<1024xi32>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<1024xi32>
  vector.print %r0 : i32  // prints: 4068
  %r9 = memref.load %out[%c9] : memref<1024xi32>
  vector.print %r9 : i32  // prints: 4032
  %r1023 = memref.load %out[%c1023] : memref<1024xi32>
  vector.print %r1023 : i32  // prints: 0
  return
}
