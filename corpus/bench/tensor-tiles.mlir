// A linalg.matmul on slices of 4 x 4, repeated %reps times.
func.func @kernel(%A: tensor<96x96xf32>, %B: tensor<96x96xf32>, %C: tensor<96x96xf32>) -> tensor<96x96xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c96 = arith.constant 96 : index
  %0 = scf.for %i = %c0 to %c96 step %c4 iter_args(%Ci = %C) -> tensor<96x96xf32> {
    %1 = scf.for %j = %c0 to %c96 step %c4 iter_args(%Cj = %Ci) -> tensor<96x96xf32> {
      %2 = scf.for %k = %c0 to %c96 step %c4 iter_args(%Ck = %Cj) -> tensor<96x96xf32> {
        %a = tensor.extract_slice %A[%i, %k] [4, 4] [1, 1] : tensor<96x96xf32> to tensor<4x4xf32>
        %b = tensor.extract_slice %B[%k, %j] [4, 4] [1, 1] : tensor<96x96xf32> to tensor<4x4xf32>
        %c = tensor.extract_slice %Ck[%i, %j] [4, 4] [1, 1] : tensor<96x96xf32> to tensor<4x4xf32>
        %m = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
        %next = tensor.insert_slice %m into %Ck[%i, %j] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<96x96xf32>
        scf.yield %next : tensor<96x96xf32>
      }
      scf.yield %2 : tensor<96x96xf32>
    }
    scf.yield %1 : tensor<96x96xf32>
  }
  return %0 : tensor<96x96xf32>
}

func.func @main() {
  %reps = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %A = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 1 + d1 * 3) mod 7)>(%i0, %i1)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<96x96xf32>
  %B = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 1 + d1 * 3) mod 5)>(%i0, %i1)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<96x96xf32>
  %C = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 1 + d1 * 3) mod 3)>(%i0, %i1)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<96x96xf32>
  %out = scf.for %r = %c0 to %reps step %c1 iter_args(%acc = %C) -> tensor<96x96xf32> {
    %next = func.call @kernel(%A, %B, %acc) : (tensor<96x96xf32>, tensor<96x96xf32>, tensor<96x96xf32>) -> tensor<96x96xf32>
    scf.yield %next : tensor<96x96xf32>
  }
  %cell = tensor.extract %out[%c1, %c1] : tensor<96x96xf32>
  vector.print %cell : f32
  return
}
