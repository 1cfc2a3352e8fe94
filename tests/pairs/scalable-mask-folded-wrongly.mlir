// VERDICT: wrong-result
// TARGET: vector.create_mask %two, %all => vector.create_mask %two, %four
func.func @f(%x: vector<3x[4]xi32>) -> (vector<2x[4]xi32>, vector<[2]xi32>) {
  %two = arith.constant 2 : index
  %four = arith.constant 4 : index
  %vscale = vector.vscale
  %all = arith.muli %vscale, %four : index
  %mask = vector.create_mask %two, %all : vector<3x[4]xi1>
  %zeros = arith.constant dense<0> : vector<3x[4]xi32>
  %kept = arith.select %mask, %x, %zeros : vector<3x[4]xi1>, vector<3x[4]xi32>
  %rows = vector.extract_strided_slice %kept {offsets = [1, 0], sizes = [2, 4], strides = [1, 1]} : vector<3x[4]xi32> to vector<2x[4]xi32>
  %row = vector.extract %kept[0] : vector<[4]xi32> from vector<3x[4]xi32>
  %half = vector.scalable.extract %row[2] : vector<[2]xi32> from vector<[4]xi32>
  return %rows, %half : vector<2x[4]xi32>, vector<[2]xi32>
}
