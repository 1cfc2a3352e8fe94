// An index outside the outer bound delinearizes to poison.
func.func @main() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %r:2 = affine.delinearize_index %c8 into (2, 4) : index, index
  vector.print %r#1 : index // error: the printed value is poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %r:2 = affine.delinearize_index %c7 into (2, 4) : index, index
  vector.print %r#1 : index // prints: 3
  return
}

// -----

// The product of the basis must not overflow.
func.func @main() {
  %c7 = arith.constant 7 : index
  %r:3 = affine.delinearize_index %c7 into (4294967296, 4294967296) : index, index, index // error: index arithmetic overflows
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c7 = arith.constant 7 : index
  %r:3 = affine.delinearize_index %c7 into (4294967296, 4) : index, index, index
  vector.print str "done\n" // prints: done
  return
}

// -----

// Only the first index of a disjoint linearization may be negative.
func.func @main() {
  %c1 = arith.constant 1 : index
  %less = arith.constant -1 : index
  %r = affine.linearize_index disjoint [%c1, %less] by (2, 4) : index // error: outside its basis
  %i = arith.index_cast %r : index to i32
  vector.print %i : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %less = arith.constant -1 : index
  %r = affine.linearize_index disjoint [%less, %c1] by (2, 4) : index
  %i = arith.index_cast %r : index to i32
  vector.print %i : i32 // prints: -3
  return
}

// -----

// The offsets of a gather go on into later rows, but not past the last.
func.func @main() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[[0, 1], [10, 11]]> : tensor<2x2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[1, 4]> : vector<2xindex>
  %r = vector.gather %t[%c0, %c0] [%at], %all, %v : tensor<2x2xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32> // error: out of bounds
  vector.print %r : vector<2xi32>
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<[[0, 1], [10, 11]]> : tensor<2x2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[1, 3]> : vector<2xindex>
  %r = vector.gather %t[%c0, %c0] [%at], %all, %v : tensor<2x2xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.print %r : vector<2xi32> // prints: ( 1, 11 )
  return
}

// -----

// Where the rows have gaps, upstream's lowerings disagree on such an offset.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2x2xi32, strided<[4, 1]>>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[0, 2]> : vector<2xindex>
  %r = vector.gather %m[%c0, %c0] [%at], %all, %v : memref<2x2xi32, strided<[4, 1]>>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32> // inconclusive: leaves its row
  return
}

// -----

// Its twin stays in the row.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2x2xi32, strided<[4, 1]>>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %at = arith.constant dense<[0, 1]> : vector<2xindex>
  %r = vector.gather %m[%c0, %c0] [%at], %all, %v : memref<2x2xi32, strided<[4, 1]>>, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// The active offsets of a scatter must differ.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %mask = arith.constant dense<[true, true]> : vector<2xi1>
  %at = arith.constant dense<1> : vector<2xindex>
  vector.scatter %m[%c0] [%at], %mask, %v : memref<2xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32> // error: not unique
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %mask = arith.constant dense<[true, false]> : vector<2xi1>
  %at = arith.constant dense<1> : vector<2xindex>
  vector.scatter %m[%c0] [%at], %mask, %v : memref<2xi32>, vector<2xindex>, vector<2xi1>, vector<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// So must the coordinates of a gather that says so.
func.func @main() {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %at = arith.constant dense<1> : tensor<2x1xindex>
  %r = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<2xi32>, tensor<2x1xindex>) -> tensor<2xi32> // error: not unique
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %t = arith.constant dense<[1, 2]> : tensor<2xi32>
  %at = arith.constant dense<1> : tensor<2x1xindex>
  %r = tensor.gather %t[%at] gather_dims([0]) : (tensor<2xi32>, tensor<2x1xindex>) -> tensor<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A transfer cannot have two masks.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  vector.mask %all { vector.transfer_write %v, %m[%c0], %all : vector<2xi32>, memref<2xi32> } : vector<2xi1> // inconclusive: its own mask
  return
}

// -----

// Its twin runs.
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2xi32>
  %v = arith.constant dense<7> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  vector.mask %all { vector.transfer_write %v, %m[%c0] : vector<2xi32>, memref<2xi32> } : vector<2xi1>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A read-only buffer must not be written.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %t = arith.constant dense<1> : tensor<2xi32>
  %m = bufferization.to_buffer %t read_only : tensor<2xi32> to memref<2xi32>
  memref.store %k7, %m[%c0] : memref<2xi32> // error: is constant, but is written
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %t = arith.constant dense<1> : tensor<2xi32>
  %m = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  memref.store %k7, %m[%c0] : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A size hint cannot exceed the number of elements.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %t = bufferization.alloc_tensor() size_hint = %c3 : tensor<2xi32> // error: the size hint
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %t = bufferization.alloc_tensor() size_hint = %c2 : tensor<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// The source and the destination of a DMA must not overlap.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<4xi32>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0], %m[%c1], %c2, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32> // error: overlap in %m
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<4xi32>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %m[%c0], %m[%c2], %c2, %tag[%c0] : memref<4xi32>, memref<4xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// The symbols of an allocation give its offset and its strides.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %m = memref.alloc()[%c3, %c1] : memref<2x2xi32, strided<[?, 1], offset: ?>> // error: two indices to one cell
  %base, %offset, %size:2, %stride:2 = memref.extract_strided_metadata %m : memref<2x2xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  vector.print %offset : index
  vector.print %stride#0 : index
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %m = memref.alloc()[%c3, %c5] : memref<2x2xi32, strided<[?, 1], offset: ?>>
  %base, %offset, %size:2, %stride:2 = memref.extract_strided_metadata %m : memref<2x2xi32, strided<[?, 1], offset: ?>> -> memref<i32>, index, index, index, index, index
  vector.print %offset : index // prints: 3
  vector.print %stride#0 : index // prints: 5
  return
}

// -----

// A poison condition selects a poison memref, which is UB only once it is accessed.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %p = ub.poison : i1
  %s = arith.select %p, %m, %m : memref<2xi32>
  memref.store %k7, %s[%c0] : memref<2xi32> // error: the memref is poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %p = ub.poison : i1
  %s = arith.select %p, %m, %m : memref<2xi32>
  memref.store %k7, %m[%c0] : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A clamp to an empty range is poison.
func.func @main() {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %r = math.clampf %one to [%two, %one] : f32
  vector.print %r : f32 // error: poison
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %r = math.clampf %one to [%one, %two] : f32
  vector.print %r : f32 // prints: 1
  return
}

// -----

// The bound on a lane's id limits the size of a subgroup, whichever lanes run.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    %id = gpu.lane_id upper_bound 16 // error: exceeds this upper_bound
    gpu.terminator
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    %id = gpu.lane_id upper_bound 32
    gpu.terminator
  }
  vector.print str "done\n" // prints: done
  return
}

// -----

// A function that a kernel calls may know the size of the launch.
func.func @f() attributes {gpu.known_block_size = array<i32: 4, 1, 1>} { // error: known size
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    func.call @f() : () -> ()
    gpu.terminator
  }
  return
}

// -----

// Its twin is defined.
func.func @f() attributes {gpu.known_block_size = array<i32: 2, 1, 1>} {
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    func.call @f() : () -> ()
    gpu.terminator
  }
  vector.print str "done\n" // prints: done
  return
}

// -----

// A team needs a thread.
func.func @main() {
  %n = arith.constant 0 : i32
  omp.parallel num_threads(%n : i32) { // error: not positive
    omp.terminator
  }
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %n = arith.constant 2 : i32
  omp.parallel num_threads(%n : i32) {
    omp.terminator
  }
  vector.print str "done\n" // prints: done
  return
}

// -----

// A layout must give each index its own cell.
func.func @main() {
  %m = memref.alloc() : memref<4xi32, affine_map<(i) -> (i floordiv 2)>> // error: two indices to one cell
  vector.print str "done\n"
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %m = memref.alloc() : memref<4xi32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  vector.print str "done\n" // prints: done
  return
}
