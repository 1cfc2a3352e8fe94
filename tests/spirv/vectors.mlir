// PASSES: --convert-vector-to-spirv
// VERDICT: agrees
// PLANT: components = [0 : i32, 5 : i32 => components = [0 : i32, 1 : i32
// PLANT: spirv.GL.SMax => spirv.GL.UMax
func.func @vectors(%a: vector<4xi32>, %x: i32, %single: vector<1xi32>) -> (vector<3xi32>, i32, vector<4xi32>, vector<2xf32>) {
  %splat = vector.broadcast %x : i32 to vector<4xi32>
  %mixed = vector.shuffle %a, %splat [0, 5, 2] : vector<4xi32>, vector<4xi32>
  %only = vector.extract %single[0] : i32 from vector<1xi32>
  %changed = vector.insert %only, %a[1] : i32 into vector<4xi32>
  %most = vector.reduction <maxsi>, %changed : vector<4xi32> into i32
  %half = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %floats = vector.bitcast %half : vector<2xi32> to vector<2xf32>
  return %mixed, %most, %changed, %floats : vector<3xi32>, i32, vector<4xi32>, vector<2xf32>
}
