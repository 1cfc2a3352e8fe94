// A tensor that is updated element by element, under a condition, repeated %reps times.
func.func @kernel(%A: tensor<96x96xf32>, %B: tensor<96x96xf32>, %C: tensor<96x96xf32>) -> tensor<96x96xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c96 = arith.constant 96 : index
  %0 = scf.for %i = %c0 to %c96 step %c1 iter_args(%Ci = %C) -> tensor<96x96xf32> {
    %1 = scf.for %j = %c0 to %c96 step %c1 iter_args(%Cj = %Ci) -> tensor<96x96xf32> {
      %a = tensor.extract %A[%i, %j] : tensor<96x96xf32>
      %b = tensor.extract %B[%j, %i] : tensor<96x96xf32>
      %differs = arith.cmpf one, %a, %b : f32
      %next = scf.if %differs -> tensor<96x96xf32> {
        %c = tensor.extract %Cj[%i, %j] : tensor<96x96xf32>
        %s = arith.addf %a, %c : f32
        %updated = tensor.insert %s into %Cj[%i, %j] : tensor<96x96xf32>
        scf.yield %updated : tensor<96x96xf32>
      } else {
        scf.yield %Cj : tensor<96x96xf32>
      }
      scf.yield %next : tensor<96x96xf32>
    }
    scf.yield %1 : tensor<96x96xf32>
  }
  return %0 : tensor<96x96xf32>
}

func.func @main() {
  %reps = arith.constant 100 : index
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
  %c3 = arith.constant 3 : index
  %cell = tensor.extract %out[%c1, %c3] : tensor<96x96xf32>
  vector.print %cell : f32
  return
}
