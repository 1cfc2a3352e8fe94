// A loop doubles a number until it reaches the limit, and a branch then picks its second region.
func.func @main() {
  %one = arith.constant dense<1> : tensor<i32>
  %limit = arith.constant dense<20> : tensor<i32>
  %power = tosa.while_loop (%x = %one) : (tensor<i32>) -> tensor<i32> {
    %goes_on = tosa.greater %limit, %x : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %goes_on : tensor<i1>
  } do {
  ^bb0(%x: tensor<i32>):
    %twice = tosa.add %x, %x : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %twice : tensor<i32>
  }
  %is_equal = tosa.equal %power, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %r = tosa.cond_if %is_equal (%x = %power) : tensor<i1> (tensor<i32>) -> tensor<i32> {
  ^bb0(%x: tensor<i32>):
    tosa.yield %x : tensor<i32>
  } else {
  ^bb0(%x: tensor<i32>):
    %rest = tosa.sub %x, %limit : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %rest : tensor<i32>
  }
  %e = tensor.extract %r[] : tensor<i32>
  vector.print %e : i32 // prints: 12
  return
}

// -----

// A condition has one element.
func.func @main() {
  %two = arith.constant dense<true> : tensor<2xi1>
  %condition = tensor.cast %two : tensor<2xi1> to tensor<?xi1>
  tosa.cond_if %condition : tensor<?xi1> { // error: the condition does not have exactly one element
  } else {
  }
  return
}
