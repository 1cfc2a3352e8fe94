// A 3 x 3 convolution of a padded image, repeated %reps times.
func.func @kernel(%A: tensor<1x28x28x16xf32>, %B: tensor<3x3x16x32xf32>, %C: tensor<1x28x28x32xf32>) -> tensor<1x28x28x32xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %A low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x28x28x16xf32> to tensor<1x30x30x16xf32>
  %0 = linalg.conv_2d_nhwc_hwcf ins(%padded, %B : tensor<1x30x30x16xf32>, tensor<3x3x16x32xf32>) outs(%C : tensor<1x28x28x32xf32>) -> tensor<1x28x28x32xf32>
  return %0 : tensor<1x28x28x32xf32>
}

func.func @main() {
  %reps = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %A = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 1 + d1 * 3 + d2 * 5 + d3 * 7) mod 7)>(%i0, %i1, %i2, %i3)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<1x28x28x16xf32>
  %B = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 1 + d1 * 3 + d2 * 5 + d3 * 7) mod 5)>(%i0, %i1, %i2, %i3)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<3x3x16x32xf32>
  %C = tensor.generate {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    %n = affine.apply affine_map<(d0, d1, d2, d3) -> ((d0 * 1 + d1 * 3 + d2 * 5 + d3 * 7) mod 3)>(%i0, %i1, %i2, %i3)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<1x28x28x32xf32>
  %out = scf.for %r = %c0 to %reps step %c1 iter_args(%acc = %C) -> tensor<1x28x28x32xf32> {
    %next = func.call @kernel(%A, %B, %acc) : (tensor<1x28x28x16xf32>, tensor<3x3x16x32xf32>, tensor<1x28x28x32xf32>) -> tensor<1x28x28x32xf32>
    scf.yield %next : tensor<1x28x28x32xf32>
  }
  %cell = tensor.extract %out[%c0, %c1, %c1, %c1] : tensor<1x28x28x32xf32>
  vector.print %cell : f32
  return
}
