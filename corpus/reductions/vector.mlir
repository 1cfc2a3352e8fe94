// Row-wise dot products.
// CHANGED-BY: vector-reduction-to-contract
// CHANGED-BY: vector-reduction-to-scalars
func.func @kernel(%x: vector<2x3xi32>, %y: vector<2x3xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %p = arith.muli %x, %y : vector<2x3xi32>
  %r = vector.multi_reduction <add>, %p, %acc [1] : vector<2x3xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

func.func @main() {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %y = arith.constant dense<[[7, -8, 9], [1, 0, -2]]> : vector<2x3xi32>
  %acc = arith.constant dense<[100, 200]> : vector<2xi32>
  %r = call @kernel(%x, %y, %acc) : (vector<2x3xi32>, vector<2x3xi32>, vector<2xi32>) -> vector<2xi32>
  %r0 = vector.extract %r[0] : i32 from vector<2xi32>
  %r1 = vector.extract %r[1] : i32 from vector<2xi32>
  vector.print %r0 : i32
  vector.print %r1 : i32
  return
}
// prints: 118
// prints: 192

// -----

// A product with an accumulator.
// CHANGED-BY: convert-vector-reduction-to-spirv
// CHANGED-BY: vector-reduction-to-scalars
func.func @kernel(%v: vector<4xi32>, %acc: i32) -> i32 {
  %r = vector.reduction <mul>, %v, %acc : vector<4xi32> into i32
  return %r : i32
}

func.func @main() {
  %v = arith.constant dense<[2, -3, 5, 7]> : vector<4xi32>
  %acc = arith.constant 11 : i32
  %r = call @kernel(%v, %acc) : (vector<4xi32>, i32) -> i32
  vector.print %r : i32
  return
}
// prints: -2310

// -----

// Upstream's chain adds the accumulator last, which gives 0 here.
// CHANGED-BY: vector-reduction-to-scalars
// CHANGED-BY: convert-vector-reduction-to-spirv
func.func @main() {
  %terms = arith.constant dense<[1.0e8, 1.0]> : vector<2xf32>
  %start = arith.constant -1.0e8 : f32
  %sum = vector.reduction <add>, %terms, %start : vector<2xf32> into f32
  vector.print %sum : f32
  return
}
// prints: 1

// -----

// Upstream turns `maximumf` into a SPIR-V op that need not propagate NaN.
// CHANGED-BY: vector-reduction-to-scalars
// REFUSED-BY: convert-vector-reduction-to-spirv => propagates NaN
func.func @main() {
  %terms = arith.constant dense<[1.0, 0x7FC00000, 3.0]> : vector<3xf32>
  %largest = vector.reduction <maximumf>, %terms : vector<3xf32> into f32
  vector.print %largest : f32
  return
}
// prints: nan
