// Each of these gives another result in 32 bits for some inputs, which is no fault of the passes.
// PASSES: --convert-arith-to-spirv
// VERDICT: agrees
// PLANT: spirv.IMul => spirv.IAdd
func.func @product(%a: index, %b: index) -> index {
  %large = arith.constant 40000000 : index
  %scaled = arith.muli %a, %large : index
  return %scaled : index
}

func.func @unsigned(%a: index, %b: index) -> index {
  %shifted = arith.shrui %a, %b : index
  return %shifted : index
}

// The target has no op left that shows the width.
func.func @there_and_back(%a: index) -> index {
  %narrow = arith.index_castui %a : index to i32
  %wide = arith.index_castui %narrow : i32 to index
  return %wide : index
}
