// Dominance, terminators, isolation and symbols.
func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^b
  ^a:
  %x = arith.constant 1 : i8
  cf.br ^b
  ^b:
  vector.print %x : i8 // error: `%x` where its definition does not reach
  return
}

// -----

func.func @f() {
  %x = arith.addi %x, %x : i8 // error: does not reach
  return
}

// -----

func.func @f() {
  %x = arith.constant 1 : i8 // error: is no terminator
}

// -----

func.func @f() {
  return // error: must be the last op
  return
}

// -----

%outer = arith.constant 1 : i8
func.func @f() {
  vector.print %outer : i8 // error: does not reach
  return
}

// -----

func.func @f(%x: i8) {
  return %x : i8 // error: where () are expected
}

// -----

func.func @f() {
  call @g() : () -> () // error: @g, which is not defined
  return
}

// -----

func.func @f(%x: i8) {
  call @f() : () -> () // error: where (i8) are expected
  return
}

// -----

func.func private @f()
func.func private @f() // error: name of an earlier symbol

// -----

func.func @f(%x: i8) {
  %y = "arith.addi"(%x) : (i8) -> i8 // error: cannot have these 1 operands
  return
}
