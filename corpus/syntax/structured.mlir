// tensor, bufferization, vector, linalg and tosa.
func.func @tensor(%t: tensor<2x?xf32>, %n: index, %x: f32) {
  %padded = tensor.pad %t nofold low[1, %n] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x?xf32> to tensor<3x?xf32>
  %made = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32>
  %joined = tensor.concat dim(0) %t, %padded : (tensor<2x?xf32>, tensor<3x?xf32>) -> tensor<5x?xf32>
  %copy = bufferization.alloc_tensor() copy(%made) : tensor<?xf32>
  %buffer = bufferization.to_buffer %copy read_only : tensor<?xf32> to memref<?xf32>
  %again = bufferization.to_tensor %buffer restrict : memref<?xf32> to tensor<?xf32>
  %kept = bufferization.dealloc retain (%buffer : memref<?xf32>)
  %max = tosa.reduce_max %t {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2x?xf32>) -> tensor<1x?xf32>
  %sum = tosa.reduce_sum %t {axis = 1 : i32} : (tensor<2x?xf32>) -> tensor<2x1xf32>
  return
}

func.func @vector(%a: memref<?x?xf32>, %n: index, %x: f32, %v: vector<4xf32>) {
  %mask = vector.create_mask %n, %n : vector<4x2xi1>
  %read = vector.transfer_read %a[%n, %n], %x, %mask {permutation_map = affine_map<(i, j) -> (j, i)>, in_bounds = [true, false]} : memref<?x?xf32>, vector<2x4xf32>
  %turned = vector.transpose %read, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  vector.mask %mask { vector.transfer_write %turned, %a[%n, %n] : vector<4x2xf32>, memref<?x?xf32> } : vector<4x2xi1>
  %rows = vector.mask %mask { vector.multi_reduction <maximumf>, %turned, %v [1] : vector<4x2xf32> to vector<4xf32> } : vector<4x2xi1> -> vector<4xf32>
  %total = vector.reduction <add>, %rows, %x fastmath<reassoc> : vector<4xf32> into f32
  %outer = vector.outerproduct %v, %rows {kind = #vector.kind<mul>} : vector<4xf32>, vector<4xf32>
  %lane = vector.extract %outer[1, %n] : f32 from vector<4x4xf32>
  %mixed = vector.shuffle %v, %rows [7, 0, -1] : vector<4xf32>, vector<4xf32>
  %lanes:3 = vector.to_elements %mixed : vector<3xf32>
  %dot = vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %v, %v, %total : vector<4xf32>, vector<4xf32> into f32
  vector.print %dot : f32 punctuation <comma>
  vector.print punctuation <newline>
  %last = vector.step : vector<2xindex>
  return
}

func.func @linalg(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>, %f: tensor<2x2xf32>, %row: tensor<2xf32>, %zero: i8, %image: memref<1x4x1xi8>, %window: memref<2xi8>, %pooled: memref<1x2x1xi32>) {
  %0 = linalg.copy ins(%a : tensor<2x2xi8>) outs(%f : tensor<2x2xf32>) -> tensor<2x2xf32>
  linalg.fill ins(%zero : i8) outs(%window : memref<2xi8>)
  %1 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  %2 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%f, %f : tensor<2x2xf32>, tensor<2x2xf32>) outs(%0 : tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = linalg.quantized_matmul ins(%a, %a, %zero, %zero : tensor<2x2xi8>, tensor<2x2xi8>, i8, i8) outs(%1 : tensor<2x2xi32>) -> tensor<2x2xi32>
  %4 = linalg.reciprocal ins(%2 : tensor<2x2xf32>) outs(%f : tensor<2x2xf32>) -> tensor<2x2xf32>
  %5 = linalg.elementwise kind = #linalg.elementwise_kind<min_signed> ins(%3, %c : tensor<2x2xi32>, tensor<2x2xi32>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  %6 = linalg.map { arith.subf } ins(%4, %f : tensor<2x2xf32>, tensor<2x2xf32>) outs(%f : tensor<2x2xf32>)
  %7 = linalg.reduce { arith.subf } ins(%6 : tensor<2x2xf32>) outs(%row : tensor<2xf32>) dimensions = [1]
  %8 = linalg.broadcast ins(%7 : tensor<2xf32>) outs(%f : tensor<2x2xf32>) dimensions = [0]
  %9 = linalg.transpose ins(%8 : tensor<2x2xf32>) outs(%f : tensor<2x2xf32>) permutation = [1, 0]
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>} ins(%image, %window : memref<1x4x1xi8>, memref<2xi8>) outs(%pooled : memref<1x2x1xi32>)
  %10 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%row : tensor<2xf32>) attrs = {demo.tag} {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    linalg.yield %out : f32
  } -> tensor<2xf32>
  return
}
