// REFUSED-BY: gpu-map-forall-to-blocks => has no `mapping`
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => has no `mapping`
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    }
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => mixes mappings of different levels
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j) in (3, 1) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>, #gpu.thread<y>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => is not mapped to blocks
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=2,1,1} => more iterations along a dimension than there are ids
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=4,1} => needs three `block-dims`
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=4,1,65} => block larger than the limits
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=64,32,1} => block larger than the limits
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => is mapped to blocks
// REFUSED-BY: gpu-map-forall-to-blocks{grid-dims=2,4,1} => more iterations along a dimension than there are ids
// REFUSED-BY: gpu-map-forall-to-blocks{grid-dims=4} => needs three `grid-dims`
// REFUSED-BY: gpu-map-forall-to-blocks{grid-dims=4,65536,1} => grid larger than the limits
// REFUSED-BY: gpu-map-forall-to-blocks{grid-dims=65536,65535,1} => grid larger than the limits
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => uses one id or mask twice
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j) in (3, 1) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>, #gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => mixes linear ids with x, y or z
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j) in (3, 1) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>, #gpu.block<linear_dim_1>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => has a mask, which needs linear ids
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<x>, #gpu.mask<0xf>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => maps to lanes, which needs linear ids
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.lane<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => does not count from 0 in steps of 1
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) = (1) to (3) step (1) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => does not count from 0 in steps of 1
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) = (0) to (3) step (2) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => has `shared_outs`
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  %empty = tensor.empty() : tensor<3xindex>
  %filled = scf.forall (%i) in (3) shared_outs(%out = %empty) -> tensor<3xindex> {
    %own = tensor.from_elements %i : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %own into %out[%i] [1] [1] : tensor<1xindex> into tensor<3xindex>
    }
  } {mapping = [#gpu.block<x>]}
  %last = tensor.extract %filled[%c2] : tensor<3xindex>
  memref.store %last, %cells[%c2] : memref<8xindex>
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => more dimensions than there are ids
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i, %j, %k, %l) in (3, 1, 1, 1) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>, #gpu.block<y>, #gpu.block<z>, #gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => the trip count is not a constant
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  %n = arith.addi %c1, %c2 : index
  scf.forall (%i) in (%n) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => has 0 iterations
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (0) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.block<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 1
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=100,1,1} => x is a multiple of its warps
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.warp<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=95,1,1} => more iterations than there are linear ids
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.warp<linear_dim_0>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=65,1,1} => mask of 64 bits for more than 64 ids
// REFUSED-BY: gpu-map-nested-forall-to-threads{block-dims=4,1,1} => more iterations than its mask has bits set
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%i) in (3) {
    memref.store %i, %cells[%i] : memref<8xindex>
  } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<0x1a>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => only a loop over the lanes of a warp
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%w) in (1) {
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.warp<x>]}
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => more than one thread already
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => more than one thread already
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.block<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => every block would repeat it
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.load %cells[%c4] : memref<8xindex>
    %new = arith.addi %old, %c4 : index
    memref.store %new, %cells[%c4] : memref<8xindex>
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.block<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  %r4 = memref.load %cells[%c4] : memref<8xindex>
  vector.print %r4 : index  // prints: 5
  return
}
// -----
// REFUSED-BY: gpu-map-forall-to-blocks => may already run in a kernel or a parallel loop
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  scf.forall (%outer) in (1) {
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.block<x>]}
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => threads that repeat it would race
memref.global @cells : memref<8xindex> = dense<1>
func.func @take(%cells: memref<8xindex>) -> index {
  %c7 = arith.constant 7 : index
  %old = memref.load %cells[%c7] : memref<8xindex>
  %new = arith.addi %old, %c7 : index
  memref.store %new, %cells[%c7] : memref<8xindex>
  return %old : index
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %ticket = func.call @take(%cells) : (memref<8xindex>) -> index
    scf.forall (%i) in (3) {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %ticket : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 8
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => depends on the size of one
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i) in (3) {
      %lane = gpu.lane_id
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %lane : index
      memref.store %new, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 1
  return
}
// -----
// REFUSED-BY: gpu-map-nested-forall-to-threads => cannot be workgroup memory
// NOT-ON: gpu => allocating a memref<?xindex>
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %cells = memref.get_global @cells : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %tile = memref.alloca(%c4) : memref<?xindex>
    scf.forall (%i) in (3) {
      memref.store %i, %cells[%i] : memref<8xindex>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  %r2 = memref.load %cells[%c2] : memref<8xindex>
  vector.print %r2 : index  // prints: 2
  return
}
