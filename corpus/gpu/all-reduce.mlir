// Upstream races with three subgroups, and makes invalid IR in a loop.
// CHANGED-BY: gpu-lower-all-reduce
// CHANGED-BY: gpu-kernel-outlining,gpu-lower-all-reduce
memref.global @cells : memref<96xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c95 = arith.constant 95 : index
  %c96 = arith.constant 96 : index
  %cells = memref.get_global @cells : memref<96xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c96, %sy = %c1, %sz = %c1) private(%unused: memref<1xi32, #gpu.address_space<private>>) {
    %me = affine.linearize_index [%ty, %tx] by (%sy, %sx) : index
    %own = arith.index_cast %me : index to i64
    %total = scf.for %round = %c0 to %c2 step %c1 iter_args(%value = %own) -> i64 {
      %sum = gpu.all_reduce add %value uniform {} : (i64) -> i64
      %next = arith.addi %sum, %own : i64
      scf.yield %next : i64
    }
    %result = arith.index_cast %total : i64 to index
    memref.store %result, %cells[%me] : memref<96xindex>
    gpu.terminator
  }
  %r0 = memref.load %cells[%c0] : memref<96xindex>
  vector.print %r0 : index  // prints: 442320
  %r95 = memref.load %cells[%c95] : memref<96xindex>
  vector.print %r95 : index  // prints: 442415
  return
}
// -----
// The second subgroup has one lane.
// CHANGED-BY: gpu-lower-all-reduce
// CHANGED-BY: gpu-kernel-outlining,gpu-lower-all-reduce
memref.global @cells : memref<33xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c11 = arith.constant 11 : index
  %c32 = arith.constant 32 : index
  %cells = memref.get_global @cells : memref<33xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c11, %sy = %c3, %sz = %c1) {
    %me = affine.linearize_index [%ty, %tx] by (%sy, %sx) : index
    %own = arith.index_cast %me : index to i64
    %total = scf.for %round = %c0 to %c2 step %c1 iter_args(%value = %own) -> i64 {
      %sum = gpu.all_reduce add %value uniform {} : (i64) -> i64
      %next = arith.addi %sum, %own : i64
      scf.yield %next : i64
    }
    %result = arith.index_cast %total : i64 to index
    memref.store %result, %cells[%me] : memref<33xindex>
    gpu.terminator
  }
  %r0 = memref.load %cells[%c0] : memref<33xindex>
  vector.print %r0 : index  // prints: 17952
  %r32 = memref.load %cells[%c32] : memref<33xindex>
  vector.print %r32 : index  // prints: 17984
  return
}
// -----
// The largest block.
// CHANGED-BY: gpu-lower-all-reduce
// CHANGED-BY: gpu-kernel-outlining,gpu-lower-all-reduce
memref.global @cells : memref<1024xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %c1023 = arith.constant 1023 : index
  %cells = memref.get_global @cells : memref<1024xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c32, %sz = %c1) {
    %me = affine.linearize_index [%ty, %tx] by (%sy, %sx) : index
    %own = arith.index_cast %me : index to i64
    %total = scf.for %round = %c0 to %c2 step %c1 iter_args(%value = %own) -> i64 {
      %sum = gpu.all_reduce add %value uniform {} : (i64) -> i64
      %next = arith.addi %sum, %own : i64
      scf.yield %next : i64
    }
    %result = arith.index_cast %total : i64 to index
    memref.store %result, %cells[%me] : memref<1024xindex>
    gpu.terminator
  }
  %r0 = memref.load %cells[%c0] : memref<1024xindex>
  vector.print %r0 : index  // prints: 536870400
  %r1023 = memref.load %cells[%c1023] : memref<1024xindex>
  vector.print %r1023 : index  // prints: 536871423
  return
}
// -----
// A combiner in a region.
// CHANGED-BY: gpu-lower-all-reduce
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    %all = gpu.all_reduce %own uniform {
    ^bb0(%a: i32, %b: i32):
      %both = arith.xori %a, %b : i32
      gpu.yield %both : i32
    } : (i32) -> i32
    %result = arith.index_cast %all : i32 to index
    memref.store %result, %cells[%tx] : memref<8xindex>
    gpu.terminator
  }
  %r6 = memref.load %cells[%c6] : memref<8xindex>
  vector.print %r6 : index  // prints: 7
  return
}
// -----
// REFUSED-BY: gpu-lower-all-reduce => is not `uniform`
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    %all = gpu.all_reduce add %own {} : (i32) -> i32
    %result = arith.index_cast %all : i32 to index
    memref.store %result, %cells[%tx] : memref<8xindex>
    gpu.terminator
  }
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 6
  return
}
// -----
// REFUSED-BY: gpu-lower-all-reduce => more than 1024 threads
// NOT-ON: gpu => threads in a block
memref.global @cells : memref<1025xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1025 = arith.constant 1025 : index
  %cells = memref.get_global @cells : memref<1025xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1025, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i32
    %all = gpu.all_reduce maxsi %own uniform {} : (i32) -> i32
    %result = arith.index_cast %all : i32 to index
    memref.store %result, %cells[%tx] : memref<1025xindex>
    gpu.terminator
  }
  %r3 = memref.load %cells[%c3] : memref<1025xindex>
  vector.print %r3 : index  // prints: 1024
  return
}
