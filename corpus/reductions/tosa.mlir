// One reduction in each of its forms.
// CHANGED-BY: tosa-to-linalg
// CHANGED-BY: tosa-to-linalg,linalg-vectorize
// CHANGED-BY: tosa-to-linalg,linalg-vectorize,vector-reduction-to-scalars
func.func @kernel(%x: tensor<3x4xi32>) -> tensor<1x1xi32> {
  %s = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<3x4xi32>) -> tensor<3x1xi32>
  %r = tosa.reduce_max %s {axis = 0 : i32} : (tensor<3x1xi32>) -> tensor<1x1xi32>
  return %r : tensor<1x1xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[[4, 0, 7, 3], [-1, 6, 2, -2], [5, 1, -3, 4]]> : tensor<3x4xi32>
  %r = call @kernel(%x) : (tensor<3x4xi32>) -> tensor<1x1xi32>
  scf.for %i = %c0 to %c1 step %c1 {
    scf.for %j = %c0 to %c1 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<1x1xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 14

// -----

// Upstream starts a maximum from the most negative finite float.
// CHANGED-BY: tosa-to-linalg
// CHANGED-BY: tosa-to-linalg,linalg-vectorize,vector-reduction-to-scalars
func.func @kernel(%x: tensor<1x3xf32>) -> tensor<1x1xf32> {
  %r = tosa.reduce_max %x {axis = 1 : i32} : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return %r : tensor<1x1xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<0xFF800000> : tensor<1x3xf32>
  %r = func.call @kernel(%x) : (tensor<1x3xf32>) -> tensor<1x1xf32>
  scf.for %i = %c0 to %c1 step %c1 {
    scf.for %j = %c0 to %c1 step %c1 {
      %e = tensor.extract %r[%i, %j] : tensor<1x1xf32>
      vector.print %e : f32
    }
  }
  return
}
// prints: -inf

// -----

// Both NaN modes. Ignored, a NaN comes out only of a row that holds nothing else.
// CHANGED-BY: tosa-to-linalg
// CHANGED-BY: tosa-to-linalg,linalg-vectorize,vector-reduction-to-scalars
func.func @show(%x: tensor<3x1xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %all = vector.transfer_read %x[%c0, %c0], %pad : tensor<3x1xf32>, vector<3x1xf32>
  vector.print %all : vector<3x1xf32>
  return
}

func.func @main() {
  %x = arith.constant dense<[[2.0, 0x7FC00000], [0x7FC00000, 0x7FC00000], [0x7F800000, 0x7F800000]]> : tensor<3x2xf32>
  %ignored = tosa.reduce_min %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x2xf32>) -> tensor<3x1xf32>
  %propagated = tosa.reduce_min %x {axis = 1 : i32} : (tensor<3x2xf32>) -> tensor<3x1xf32>
  call @show(%ignored) : (tensor<3x1xf32>) -> ()
  call @show(%propagated) : (tensor<3x1xf32>) -> ()
  return
}
// prints: ( ( 2 ), ( nan ), ( inf ) )
// prints: ( ( nan ), ( nan ), ( inf ) )

// -----

// A sum of bf16 accumulates in f32: in bf16, 256 + 1 is 256.
// CHANGED-BY: tosa-to-linalg
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[256.0, 1.0, 1.0]> : tensor<3xbf16>
  %sums = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<3xbf16>) -> tensor<1xbf16>
  %sum = tensor.extract %sums[%c0] : tensor<1xbf16>
  %wide = arith.extf %sum : bf16 to f32
  vector.print %wide : f32
  return
}
// prints: 258
