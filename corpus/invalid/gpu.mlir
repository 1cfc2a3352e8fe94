func.func @f(%lane: index, %v: vector<64xf32>) {
  %0 = gpu.warp_execute_on_lane_0(%lane)[32] -> (vector<4xf32>) { // error: cannot distribute vector<64xf32> over 32 lanes as vector<4xf32>
    gpu.yield %v : vector<64xf32>
  }
  return
}

// -----

func.func @f(%lane: index) {
  %0 = gpu.warp_execute_on_lane_0(%lane)[32] -> (f32) { // error: must yield a value for each result
  }
  return
}

// -----

func.func @f(%lane: index, %x: f32) {
  gpu.warp_execute_on_lane_0(%lane)[32] args(%x : f32) { // error: needs a block argument for each
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = gpu.subgroup_mma_load_matrix %m[%i] {leadDimension = 2 : index} : memref<4xf32> -> f32 // error: needs a `!gpu.mma_matrix`
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>, %i: index) {
  %0 = gpu.subgroup_mma_load_matrix %m[%i] {leadDimension = 2 : index} : memref<4xf32, strided<[2]>> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: last stride is 1
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<2x2xf32, "AOp">, %m: memref<4xf32>, %i: index) {
  gpu.subgroup_mma_store_matrix %a, %m[%i] {leadDimension = 2 : index} : !gpu.mma_matrix<2x2xf32, "AOp">, memref<4xf32> // error: can store only
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<2x2xf32, "AOp">, %c: !gpu.mma_matrix<2x2xf32, "COp">) {
  %0 = gpu.subgroup_mma_compute %a, %a, %c : !gpu.mma_matrix<2x2xf32, "AOp">, !gpu.mma_matrix<2x2xf32, "AOp"> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: in that order
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<2x2xf32, "AOp">, %b: !gpu.mma_matrix<4x2xf32, "BOp">, %c: !gpu.mma_matrix<2x2xf32, "COp">) {
  %0 = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<2x2xf32, "AOp">, !gpu.mma_matrix<4x2xf32, "BOp"> -> !gpu.mma_matrix<2x2xf32, "COp"> // error: cannot multiply
  return
}
