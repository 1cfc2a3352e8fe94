// arith, math, index, ub, cf and func.
func.func @arithmetic(%i: i32, %x: f32, %v: vector<2xf32>, %n: index) -> (i32, f16) {
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  %1 = arith.divsi %0, %i exact {demo.note} : i32
  %2 = arith.mulf %x, %x fastmath<nnan,ninf> : f32
  %3 = arith.truncf %2 downward : f32 to f16
  %4 = arith.cmpf uge, %v, %v : vector<2xf32>
  %5 = arith.select %4, %v, %v : vector<2xi1>, vector<2xf32>
  %6, %7 = arith.addui_extended %i, %1 : i32, i1
  %8:2 = arith.mulsi_extended %6, %i : i32
  %9 = arith.trunci %8#1 overflow<nuw> : i32 to i8
  %10 = math.clampf %x to [%2, %x] : f32
  %11 = math.fpowi %x, %i : f32, i32
  %12 = math.fma %x, %10, %11 : f32
  %13 = math.isnan %v : vector<2xf32>
  %14 = index.constant -3
  %15 = index.ceildivs %n, %14
  %16 = index.cmp ult(%15, %n)
  %17 = index.casts %15 : index to i32
  %18 = index.bool.constant true
  %19 = ub.poison : i32
  cf.assert %16, "in range"
  %f = constant @branches : (i32, i1) -> i32
  %20 = call_indirect %f(%17, %18) : (i32, i1) -> i32
  %21 = call @branches(%19, %7) : (i32, i1) -> i32
  return %21, %3 : i32, f16
}

func.func @branches(%flag: i32, %go: i1) -> i32 {
  cf.br ^start
^late:
  return %defined_below : i32
^start:
  %defined_below = arith.constant 7 : i32
  cf.switch %flag : i32, [default: ^late, -1: ^loop(%flag : i32), 4: ^dead]
^loop(%count: i32):
  cf.cond_br %go, ^loop(%count : i32), ^late
^dead:
  ub.unreachable
}
