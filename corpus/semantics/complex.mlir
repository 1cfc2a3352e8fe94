func.func @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %both = vector.from_elements %re, %im : vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}
func.func @main() {
  %a = complex.constant [3.0 : f32, 4.0 : f32] : complex<f32>
  %one = arith.constant 1.0 : f32
  %two = arith.constant -2.0 : f32
  %b = complex.create %one, %two : complex<f32>
  %sum = complex.add %a, %b : complex<f32>
  func.call @show(%sum) : (complex<f32>) -> () // prints: ( 4, 2 )
  %product = complex.mul %a, %b : complex<f32>
  func.call @show(%product) : (complex<f32>) -> () // prints: ( 11, -2 )
  %quotient = complex.div %a, %b : complex<f32>
  func.call @show(%quotient) : (complex<f32>) -> () // prints: ( -1, 2 )
  %root = complex.sqrt %a : complex<f32>
  func.call @show(%root) : (complex<f32>) -> () // prints: ( 2, 1 )
  %c2 = arith.constant 2 : i32
  %square = complex.powi %a, %c2 : complex<f32>, i32
  func.call @show(%square) : (complex<f32>) -> () // prints: ( -7, 24 )
  %abs = complex.abs %a : complex<f32>
  vector.print %abs : f32 // prints: 5
  %differ = complex.neq %a, %b : complex<f32>
  vector.print %differ : i1 // prints: 1

  // The sign of a zero picks the side of the branch cut.
  %above = complex.constant [-4.0 : f32, 0.0 : f32] : complex<f32>
  %below = complex.conj %above : complex<f32>
  %lower = complex.sqrt %below : complex<f32>
  func.call @show(%lower) : (complex<f32>) -> () // prints: ( 0, -2 )

  // The real part has the low bits.
  %bits = arith.constant 0x400000003F800000 : i64
  %cast = complex.bitcast %bits : i64 to complex<f32>
  func.call @show(%cast) : (complex<f32>) -> () // prints: ( 1, 2 )

  %lhs = arith.constant dense<[(1.0, 2.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %init = arith.constant dense<(10.0, 0.0)> : tensor<complex<f32>>
  %dot = linalg.dot ins(%lhs, %lhs : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>)
    outs(%init : tensor<complex<f32>>) -> tensor<complex<f32>>
  %element = tensor.extract %dot[] : tensor<complex<f32>>
  func.call @show(%element) : (complex<f32>) -> () // prints: ( 6, 4 )

  %number = "arith.constant"() <{value = #complex.number<:f32 1.5, -2.0> : complex<f32>}> : () -> complex<f32>
  func.call @show(%number) : (complex<f32>) -> () // prints: ( 1.5, -2 )
  return
}

// -----

func.func @main() {
  %nan = complex.constant [0x7FC00000 : f32, 1.0 : f32] : complex<f32>
  %exp = complex.exp %nan fastmath<nnan> : complex<f32>
  %im = complex.im %exp : complex<f32>
  vector.print %im : f32 // error: poison
  return
}
