// Lane 0 sees the parts of all lanes in order, and each lane gets its own part of the result.
// NOT-ON: gpu => gpu.warp_execute_on_lane_0
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %start = arith.addi %tx, %tx : index
    %own = vector.load %g[%start] : memref<8xi32>, vector<2xi32>
    %part, %sum = gpu.warp_execute_on_lane_0(%tx)[4] args(%own : vector<2xi32>) -> (vector<2xi32>, i32) {
    ^bb0(%whole: vector<8xi32>):
      %reversed = vector.shuffle %whole, %whole [7, 6, 5, 4, 3, 2, 1, 0] : vector<8xi32>, vector<8xi32>
      %total = vector.reduction <add>, %whole : vector<8xi32> into i32
      gpu.yield %reversed, %total : vector<8xi32>, i32
    }
    %sums = vector.broadcast %sum : i32 to vector<2xi32>
    %new = arith.addi %part, %sums : vector<2xi32>
    vector.store %new, %g[%start] : memref<8xi32>, vector<2xi32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32> // prints: ( 44, 43, 42, 41, 40, 39, 38, 37 )
  return
}

// -----

// Along several dimensions, the lanes take their parts in row-major order.
// NOT-ON: gpu => gpu.warp_execute_on_lane_0
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %part = gpu.warp_execute_on_lane_0(%tx)[4] -> (vector<1x2xi32>) {
      %whole = arith.constant dense<[[10, 11, 12, 13], [20, 21, 22, 23]]> : vector<2x4xi32>
      gpu.yield %whole : vector<2x4xi32>
    }
    %second = vector.extract %part[0, 1] : i32 from vector<1x2xi32>
    memref.store %second, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32> // prints: ( 11, 13, 21, 23, 5, 6, 7, 8 )
  return
}

// -----

// A result orders the region before what the lanes do next, in each of two warps.
// NOT-ON: gpu => gpu.warp_execute_on_lane_0
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 8 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c4 = arith.constant 4 : index
    %lane = arith.remui %tx, %c4 : index
    %last = gpu.warp_execute_on_lane_0(%lane)[4] -> (i32) {
      %c3 = arith.constant 3 : index
      %at = arith.addi %tx, %c3 : index
      %value = memref.load %g[%at] : memref<8xi32>
      gpu.yield %value : i32
    }
    memref.store %last, %g[%tx] : memref<8xi32>
    gpu.terminator
  }
  %all = vector.load %g[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32> // prints: ( 4, 4, 4, 4, 8, 8, 8, 8 )
  return
}

// -----

// Without a result, nothing does.
memref.global "private" @g : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  %g = memref.get_global @g : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    gpu.warp_execute_on_lane_0(%tx)[4] {
      %value = memref.load %g[%c1] : memref<8xi32>
      memref.store %value, %g[%threads] : memref<8xi32>
    }
    memref.store %zero, %g[%tx] : memref<8xi32> // error: data race on element [1] of @g
    gpu.terminator
  }
  return
}

// -----

// A warp may be wider than a subgroup.
// NOT-ON: gpu => gpu.warp_execute_on_lane_0
memref.global "private" @g : memref<64xindex> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 64 : index
  %g = memref.get_global @g : memref<64xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %own = vector.broadcast %tx : index to vector<1xindex>
    %sum = gpu.warp_execute_on_lane_0(%tx)[64] args(%own : vector<1xindex>) -> (index) {
    ^bb0(%whole: vector<64xindex>):
      %total = vector.reduction <add>, %whole : vector<64xindex> into index
      gpu.yield %total : index
    }
    memref.store %sum, %g[%tx] : memref<64xindex>
    gpu.terminator
  }
  %seen = memref.load %g[%c1] : memref<64xindex>
  vector.print %seen : index // prints: 2016
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    gpu.warp_execute_on_lane_0(%threads)[4] { // error: the lane id is not in the warp
    }
    gpu.terminator
  }
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    gpu.warp_execute_on_lane_0(%c0)[4] { // inconclusive: a lane id other than the thread's position
    }
    gpu.terminator
  }
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 6 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    gpu.warp_execute_on_lane_0(%tx)[4] { // inconclusive: warps of 4 lanes in a block of 6 threads
    }
    gpu.terminator
  }
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  gpu.warp_execute_on_lane_0(%c0)[32] { // inconclusive: outside a launch
  }
  return
}
