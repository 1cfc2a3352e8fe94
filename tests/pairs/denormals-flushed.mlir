// TARGET: return %x => %a = math.absf %x : f32 %c = arith.cmpf olt, %a, %least : f32 %z = math.copysign %zero, %x : f32 %y = arith.select %c, %z, %x : f32 return %y
// VERDICT: wrong-result
func.func @f(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0x00800000 : f32
  return %x : f32
}
