// PASSES: --convert-math-to-spirv --convert-arith-to-spirv
// VERDICT: agrees
// PLANT: spirv.ShiftRightArithmetic => spirv.ShiftRightLogical
// PLANT: spirv.ULessThan => spirv.SLessThan
// PLANT: spirv.SMulExtended => spirv.UMulExtended
// PLANT: spirv.IAddCarry => spirv.ISubBorrow
// PLANT: spirv.FUnordLessThanEqual => spirv.FOrdLessThanEqual
// PLANT: spirv.GL.Floor => spirv.GL.Ceil
func.func @integers(%a: i32, %b: i32) -> (i32, i1, i32, i1, i32, i32) {
  %three = arith.constant 3 : i32
  %shifted = arith.shrsi %a, %three : i32
  %below = arith.cmpi ult, %a, %b : i32
  %low, %high = arith.mulsi_extended %a, %b : i32
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  %rest = arith.remsi %shifted, %three : i32
  %zeros = math.ctlz %a : i32
  return %shifted, %below, %high, %carry, %rest, %zeros : i32, i1, i32, i1, i32, i32
}

func.func @floats(%x: f32, %y: f32) -> (i1, f32, f32, i32) {
  %at_most = arith.cmpf ule, %x, %y : f32
  %floor = math.floor %x : f32
  %signed = math.copysign %floor, %y : f32
  %bits = arith.bitcast %y : f32 to i32
  return %at_most, %floor, %signed, %bits : i1, f32, f32, i32
}
