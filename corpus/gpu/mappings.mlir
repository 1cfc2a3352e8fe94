// Blocks along y and x, on a grid that is just enough and on a larger one.
// CHANGED-BY: gpu-map-forall-to-blocks
// CHANGED-BY: gpu-map-forall-to-blocks{grid-dims=4,3,2}
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j) in (2, 3) {
    %at = affine.linearize_index [%i, %j] by (2, 3) : index
    %old = memref.load %cells[%at] : memref<8xindex>
    %new = arith.addi %old, %at : index
    memref.store %new, %cells[%at] : memref<8xindex>
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  %r1 = memref.load %cells[%c1] : memref<8xindex>
  vector.print %r1 : index  // prints: 2
  %r5 = memref.load %cells[%c5] : memref<8xindex>
  vector.print %r5 : index  // prints: 6
  %r6 = memref.load %cells[%c6] : memref<8xindex>
  vector.print %r6 : index  // prints: 1
  return
}
// -----
// Upstream keeps only three of the linear dimensions.
// CHANGED-BY: gpu-map-forall-to-blocks
// CHANGED-BY: gpu-map-forall-to-blocks{grid-dims=3,2,2}
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j, %k, %l) in (2, 2, 1, 2) {
    %at = affine.linearize_index [%l, %j, %i] by (2, 2, 2) : index
    %old = memref.load %cells[%at] : memref<8xindex>
    %new = arith.addi %old, %at : index
    memref.store %new, %cells[%at] : memref<8xindex>
  } {mapping = [#gpu.block<linear_dim_0>, #gpu.block<linear_dim_1>, #gpu.block<linear_dim_2>, #gpu.block<linear_dim_3>]}
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 4
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 8
  return
}
// -----
// Upstream turns gpu.block_dim into 0. The body must go on seeing the ids and sizes that it saw.
// CHANGED-BY: gpu-map-forall-to-blocks{grid-dims=3,1,1}
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (3) {
      %size = gpu.block_dim y
      %id = gpu.block_id x
      %sizes = arith.addi %size, %gx : index
      %seen = arith.addi %sizes, %id : index
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %seen : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.block<x>]}
    gpu.terminator
  }
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 3
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 3
  return
}
// -----
// The second loop reads what other threads wrote in the first.
// CHANGED-BY: gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads
// CHANGED-BY: gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads{block-dims=5,2,1},gpu-kernel-outlining
// CAUGHT: gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads{sync-after-distribute=false force} => race
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%b) in (1) {
    scf.forall (%i) in (4) {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %i : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    scf.forall (%i) in (4) {
      %from = arith.subi %c3, %i : index
      %seen = memref.load %cells[%from] : memref<8xindex>
      %at = arith.addi %i, %c4 : index
      memref.store %seen, %cells[%at] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  %r4 = memref.load %cells[%c4] : memref<8xindex>
  vector.print %r4 : index  // prints: 4
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 1
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads{sync-after-distribute=false} => needs a barrier before it, and `sync-after-distribute` is false
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (4) {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %i : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    scf.forall (%i) in (4) {
      %from = arith.subi %c3, %i : index
      %seen = memref.load %cells[%from] : memref<8xindex>
      %at = arith.addi %i, %c4 : index
      memref.store %seen, %cells[%at] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  %r4 = memref.load %cells[%c4] : memref<8xindex>
  vector.print %r4 : index  // prints: 4
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 1
  return
}
// -----
// Upstream lets the mask replace the range, so that a third iteration runs.
// CHANGED-BY: gpu-map-nested-forall-to-threads
// CHANGED-BY: gpu-map-nested-forall-to-threads{block-dims=2,3,1}
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (2) {
    %old = memref.load %cells[%i] : memref<8xindex>
    %new = arith.addi %old, %c4 : index
    memref.store %new, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<0x1a>]}
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 5
  %r1 = memref.load %cells[%c1] : memref<8xindex>
  vector.print %r1 : index  // prints: 5
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 1
  return
}
// -----
// Upstream loses the iterations from the warp size on.
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=64,1,1} => more iterations than a warp has lanes
// CHANGED-BY: gpu-map-nested-forall-to-threads{block-dims=64,1,1 warp-size=64}
memref.global @cells : memref<34xindex> = dense<1>
func.func @main() {
  %c33 = arith.constant 33 : index
  %cells = memref.get_global @cells : memref<34xindex>
  scf.forall (%w) in (1) {
    scf.forall (%l) in (34) {
      %old = memref.load %cells[%l] : memref<34xindex>
      %new = arith.addi %old, %l : index
      memref.store %new, %cells[%l] : memref<34xindex>
    } {mapping = [#gpu.lane<linear_dim_0>]}
  } {mapping = [#gpu.warp<x>]}
  %r33 = memref.load %cells[%c33] : memref<34xindex>
  vector.print %r33 : index  // prints: 34
  return
}
// -----
// Upstream puts the barrier between the lane loops under the warps' predicate.
// CHANGED-BY: gpu-map-nested-forall-to-threads{block-dims=64,1,1}
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=96,1,1} => only a part of the block would reach
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%w) in (2) {
    scf.forall (%l) in (2) {
      %at = affine.linearize_index [%w, %l] by (2, 2) : index
      %old = memref.load %cells[%at] : memref<8xindex>
      %new = arith.addi %old, %at : index
      memref.store %new, %cells[%at] : memref<8xindex>
    } {mapping = [#gpu.lane<linear_dim_0>]}
    scf.forall (%l) in (2) {
      %other = arith.xori %l, %c1 : index
      %from = affine.linearize_index [%w, %other] by (2, 2) : index
      %seen = memref.load %cells[%from] : memref<8xindex>
      %at = affine.linearize_index [%c1, %w, %l] by (2, 2, 2) : index
      memref.store %seen, %cells[%at] : memref<8xindex>
    } {mapping = [#gpu.lane<linear_dim_0>]}
  } {mapping = [#gpu.warp<x>]}
  %r4 = memref.load %cells[%c4] : memref<8xindex>
  vector.print %r4 : index  // prints: 2
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 3
  return
}
// -----
// Every thread of a warp or warpgroup would repeat the update, and so would every warp the lanes'.
// CHANGED-BY: gpu-map-nested-forall-to-threads
// CHANGED-BY: gpu-map-nested-forall-to-threads{block-dims=32,3,1 warp-size=4}
// CAUGHT: gpu-map-nested-forall-to-threads{force} => race
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (2) {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %c2 : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.warpgroup<x>]}
    scf.forall (%i) in (3) {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %c4 : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.warp<linear_dim_0>]}
    scf.forall (%l) in (4) {
      %old = memref.load %cells[%l] : memref<8xindex>
      %new = arith.addi %old, %l : index
      memref.store %new, %cells[%l] : memref<8xindex>
    } {mapping = [#gpu.lane<linear_dim_0>]}
    gpu.terminator
  }
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 7
  %r1 = memref.load %cells[%c1] : memref<8xindex>
  vector.print %r1 : index  // prints: 8
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 7
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 4
  return
}
// -----
// Code around the loops: a shared tile, a load that a loop then overwrites, and an update of one cell.
// CHANGED-BY: gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads
// CHANGED-BY: gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads{block-dims=40,1,1},gpu-kernel-outlining
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%b) in (1) {
    %tile = memref.alloc() : memref<4xindex>
    scf.for %round = %c0 to %c2 step %c1 {
      %first = memref.load %cells[%c0] : memref<8xindex>
      scf.forall (%i) in (4) {
        %sum = arith.addi %first, %i : index
        memref.store %sum, %tile[%i] : memref<4xindex>
      } {mapping = [#gpu.thread<x>]}
      scf.forall (%i) in (4) {
        %from = arith.subi %c3, %i : index
        %seen = memref.load %tile[%from] : memref<4xindex>
        memref.store %seen, %cells[%i] : memref<8xindex>
      } {mapping = [#gpu.thread<x>]}
      %old = memref.load %cells[%c7] : memref<8xindex>
      %new = arith.addi %old, %first : index
      memref.store %new, %cells[%c7] : memref<8xindex>
    }
    memref.dealloc %tile : memref<4xindex>
  } {mapping = [#gpu.block<x>]}
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 7
  %r3 = memref.load %cells[%c3] : memref<8xindex>
  vector.print %r3 : index  // prints: 4
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 6
  return
}
