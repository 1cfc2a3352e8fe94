// Each thread multiplies a row tile by a matrix. The last tile reaches past the end, and is padded.
memref.global constant @rows : memref<3x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = memref.get_global @rows : memref<3x2xf32>
  %out = memref.alloc() : memref<2x3xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %first = arith.muli %tx, %c2 : index
    %padding = arith.constant 100.0 : f32
    %tile = vector.transfer_read %rows[%first, %c0], %padding : memref<3x2xf32>, vector<2x2xf32>
    %matrix = arith.constant dense<[[1.0, 10.0], [0.5, -1.0]]> : vector<2x2xf32>
    %product = vector.contract {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %tile, %matrix, %tile : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>
    vector.transfer_write %product, %out[%c0, %first] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xf32>, memref<2x3xf32>
    gpu.terminator
  }
  %all = vector.load %out[%c0, %c0] : memref<2x3xf32>, vector<2x3xf32>
  vector.print %all : vector<2x3xf32>  // prints: ( ( 3, 8, 13 ), ( 10, 30, 50 ) )
  return
}
// -----
// A vector comes from the host and is carried by a loop that swaps its halves. Masks differ between threads.
memref.global constant @table : memref<6xi16> = dense<[10, 20, 30, 40, 50, 60]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %table = memref.get_global @table : memref<6xi16>
  %steps = vector.step : vector<4xindex>
  %none = arith.constant dense<-1> : vector<3x4xi16>
  %out = memref.alloc() : memref<3x4xi16>
  vector.store %none, %out[%c0, %c0] : memref<3x4xi16>, vector<3x4xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %offsets = scf.for %i = %c0 to %tx step %c1 iter_args(%old = %steps) -> vector<4xindex> {
      %new = vector.shuffle %old, %old [2, 3, 0, 1] : vector<4xindex>, vector<4xindex>
      scf.yield %new : vector<4xindex>
    }
    %count = arith.addi %tx, %c1 : index
    %mask = vector.create_mask %count : vector<4xi1>
    %seven = arith.constant dense<7> : vector<4xi16>
    %gathered = vector.gather %table[%c1][%offsets], %mask, %seven : memref<6xi16>, vector<4xindex>, vector<4xi1>, vector<4xi16> into vector<4xi16>
    %kept = arith.constant dense<[true, true, false, true]> : vector<4xi1>
    vector.compressstore %out[%tx, %c0], %kept, %gathered : memref<3x4xi16>, vector<4xi1>, vector<4xi16>
    gpu.terminator
  }
  %all = vector.load %out[%c0, %c0] : memref<3x4xi16>, vector<3x4xi16>
  vector.print %all : vector<3x4xi16>  // prints: ( ( 20, 7, 7, -1 ), ( 40, 50, 7, -1 ), ( 20, 30, 7, -1 ) )
  return
}
// -----
// Threads exchange and reduce vectors.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8x2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %square = arith.muli %id, %id : i32
    %own = vector.from_elements %id, %square : vector<2xi32>
    %five = arith.constant 5 : i32
    %width = arith.constant 8 : i32
    %other, %valid = gpu.shuffle xor %own, %five, %width : vector<2xi32>
    %sums = gpu.subgroup_reduce add %own uniform : (vector<2xi32>) -> vector<2xi32>
    %both = arith.addi %other, %sums : vector<2xi32>
    vector.store %both, %out[%tx, %c0] : memref<8x2xi32>, vector<2xi32>
    gpu.terminator
  }
  %rows = vector.load %out[%c1, %c0] : memref<8x2xi32>, vector<2x2xi32>
  vector.print %rows : vector<2x2xi32>  // prints: ( ( 32, 156 ), ( 35, 189 ) )
  return
}
// -----
// NOT-ON: gpu => a vector of more than 1024 elements
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %ones = vector.broadcast %sx : index to vector<1025xindex>
    %sum = vector.reduction <add>, %ones : vector<1025xindex> into index
    vector.print %sum : index  // prints: 1025
    gpu.terminator
  }
  return
}
