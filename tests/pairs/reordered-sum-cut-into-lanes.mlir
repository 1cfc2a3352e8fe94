// VERDICT: unsupported
// SAYS: rounding
// TARGET: addf %a, %b => addf %b, %c
// TARGET: addf %first, %c => addf %first, %a
func.func @main() -> vector<2xi16> {
  %a = arith.constant 1.0e8 : f32
  %b = arith.constant -1.0e8 : f32
  %c = arith.constant 1.0 : f32
  %first = arith.addf %a, %b : f32
  %sum = arith.addf %first, %c : f32
  %lane = vector.broadcast %sum : f32 to vector<1xf32>
  %halves = vector.bitcast %lane : vector<1xf32> to vector<2xi16>
  return %halves : vector<2xi16>
}
