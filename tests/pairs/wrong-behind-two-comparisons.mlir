// VERDICT: wrong-result
// TARGET: scf.yield %x => scf.yield %y
func.func @f(%x: i32, %y: i32) -> i32 {
  %first = arith.constant 4711 : i32
  %second = arith.constant -90 : i32
  %zero = arith.constant 0 : i32
  %is_first = arith.cmpi eq, %x, %first : i32
  %outer = scf.if %is_first -> i32 {
    %is_second = arith.cmpi slt, %y, %second : i32
    %inner = scf.if %is_second -> i32 {
      scf.yield %x : i32
    } else {
      scf.yield %zero : i32
    }
    scf.yield %inner : i32
  } else {
    scf.yield %zero : i32
  }
  return %outer : i32
}
