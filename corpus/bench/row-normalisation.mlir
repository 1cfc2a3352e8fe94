// Two reductions over rows, and an elementwise op that broadcasts them, repeated %reps times.
func.func @kernel(%A: tensor<256x256xf32>, %B: tensor<256xf32>, %C: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %max = linalg.reduce { arith.maximumf } ins(%A : tensor<256x256xf32>) outs(%B : tensor<256xf32>) dimensions = [1]
  %sum = linalg.reduce { arith.addf } ins(%A : tensor<256x256xf32>) outs(%B : tensor<256xf32>) dimensions = [1]
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>,
                                        affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%A, %max, %sum : tensor<256x256xf32>, tensor<256xf32>, tensor<256xf32>) outs(%C : tensor<256x256xf32>) {
  ^bb0(%a: f32, %m: f32, %s: f32, %c: f32):
    %d = arith.subf %m, %a : f32
    %root = math.sqrt %d : f32
    %q = arith.divf %root, %s : f32
    %less = arith.cmpf olt, %q, %c : f32
    %r = arith.select %less, %q, %c : f32
    linalg.yield %r : f32
  } -> tensor<256x256xf32>
  return %0 : tensor<256x256xf32>
}

func.func @main() {
  %reps = arith.constant 20 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %A = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 1 + d1 * 3) mod 7)>(%i0, %i1)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<256x256xf32>
  %B = tensor.generate {
  ^bb0(%i0: index):
    %n = affine.apply affine_map<(d0) -> ((d0 * 1) mod 5)>(%i0)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<256xf32>
  %C = tensor.generate {
  ^bb0(%i0: index, %i1: index):
    %n = affine.apply affine_map<(d0, d1) -> ((d0 * 1 + d1 * 3) mod 3)>(%i0, %i1)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<256x256xf32>
  %out = scf.for %r = %c0 to %reps step %c1 iter_args(%acc = %C) -> tensor<256x256xf32> {
    %next = func.call @kernel(%A, %B, %acc) : (tensor<256x256xf32>, tensor<256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
    scf.yield %next : tensor<256x256xf32>
  }
  %c3 = arith.constant 3 : index
  %cell = tensor.extract %out[%c1, %c3] : tensor<256x256xf32>
  vector.print %cell : f32
  return
}
