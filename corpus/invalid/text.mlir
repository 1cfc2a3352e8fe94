// Faults that the parser finds.
func.func @f() {
  vector.print %x : i32 // error: `%x` is not defined
  return
}

// -----

func.func @f(%a: i32) {
  %b = arith.addi %a, %a : i64 // error: `%a` has type i32, but is used as i64
  return
}

// -----

func.func @f(%a: i32) {
  %a = arith.constant 1 : i32 // error: `%a` is defined twice
  return
}

// -----

func.func @f() {
  %a = arith.constant 256 : i8 // error: not a valid value of type i8
  return
}

// -----

func.func @f() {
  %a, %b = arith.constant 1 : i8 // error: has 1 results, but 2 are named
  return
}

// -----

func.func @f() {
  %a = arith.constant dense<[1, 2]> : vector<3xi8> // error: expected 3 elements
  return
}

// -----

func.func @f() {
  cf.br ^nowhere // error: `^nowhere` is not defined
}

// -----

func.func @f() {
  %a = demo.thing 1 // error: custom syntax of `demo.thing`
  return
}

// -----

func.func @f(%n: index) {
  %a = affine.apply #missing(%n) // error: alias `#missing` is not defined
  return
}

// -----

%0 = arith.constant sparse<[[2]], [1]> : tensor<2xi32> // error: the index [2] is not within the shape [2]
