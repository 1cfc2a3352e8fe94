// Partial tiles, a step, a bound known only at run time, and two reductions.
// CHANGED-BY: scf-parallel-to-mapped-forall
// CHANGED-BY: scf-parallel-to-mapped-forall{tile-sizes=3,2},gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads,gpu-kernel-outlining,gpu-lower-all-reduce
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %cells = memref.get_global @cells : memref<8xindex>
  %n = arith.addi %c7, %c8 : index
  %start = arith.constant -100 : i8
  %total:2 = scf.parallel (%i, %j) = (%c2, %c0) to (%n, %c3) step (%c3, %c1) init (%c1, %start) -> (index, i8) {
    %product = arith.muli %i, %j : index
    %byte = arith.index_cast %product : index to i8
    scf.reduce(%product, %byte : index, i8) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }, {
    ^bb0(%a: i8, %b: i8):
      %both = arith.maxsi %a, %b : i8
      scf.reduce.return %both : i8
    }
  }
  %most = arith.index_cast %total#1 : i8 to index
  memref.store %total#0, %cells[%c0] : memref<8xindex>
  memref.store %most, %cells[%c1] : memref<8xindex>
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 121
  %r1 = memref.load %cells[%c1] : memref<8xindex>
  vector.print %r1 : index  // prints: 28
  return
}
// -----
// REFUSED-BY: scf-parallel-to-mapped-forall => combiner that no atomic update has
// REFUSED-BY: scf-parallel-to-mapped-forall{tile-sizes=2000} => block larger than the limits
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2000 = arith.constant 2000 : index
  %cells = memref.get_global @cells : memref<8xindex>
  %total = scf.parallel (%i) = (%c0) to (%c2000) step (%c1) init (%c1) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      %more = arith.addi %sum, %c1 : index
      scf.reduce.return %more : index
    }
  }
  memref.store %total, %cells[%c0] : memref<8xindex>
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 2001001
  return
}
// -----
// The first nest is parallel, the second stays on the host, and the third is a reduction.
// CHANGED-BY: gpu-pipeline
// CHANGED-BY: gpu-pipeline{tile-sizes=2,3},gpu-lower-all-reduce
// CAUGHT: gpu-pipeline{force} => race
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      affine.store %j, %cells[%i * 4 + %j] : memref<8xindex>
    }
  }
  affine.for %i = 1 to 8 {
    %left = affine.load %cells[%i - 1] : memref<8xindex>
    %own = affine.load %cells[%i] : memref<8xindex>
    %sum = arith.addi %left, %own : index
    affine.store %sum, %cells[%i] : memref<8xindex>
  }
  %half = arith.constant 0.5 : f32
  %total = affine.for %i = 0 to 7 iter_args(%partial = %half) -> f32 {
    %own = affine.load %cells[%i] : memref<8xindex>
    %whole = arith.index_cast %own : index to i32
    %term = arith.sitofp %whole : i32 to f32
    %next = arith.addf %partial, %term : f32
    affine.yield %next : f32
  }
  vector.print %total : f32  // prints: 32.5
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 12
  return
}
// -----
// A kernel gets a copy of what it calls, but not of a global.
// CHANGED-BY: gpu-kernel-outlining
memref.global @cells : memref<8xindex> = dense<1>
func.func @twice(%x: index) -> index {
  %sum = arith.addi %x, %x : index
  return %sum : index
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %same = memref.get_global @cells : memref<8xindex>
    %twice = func.call @twice(%tx) : (index) -> index
    memref.store %twice, %same[%tx] : memref<8xindex>
    gpu.terminator
  }
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 6
  return
}
// -----
// REFUSED-BY: gpu-kernel-outlining => a gpu.module cannot reach
memref.global @cells : memref<8xindex> = dense<1>
func.func @mark(%i: index) {
  %cells = memref.get_global @cells : memref<8xindex>
  memref.store %i, %cells[%i] : memref<8xindex>
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    func.call @mark(%tx) : (index) -> ()
    gpu.terminator
  }
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 3
  return
}
