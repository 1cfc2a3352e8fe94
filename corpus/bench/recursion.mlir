// Fibonacci numbers by recursion, with `cf` branches, repeated %reps times.
func.func @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %small = arith.cmpi sle, %n, %one : i32
  cf.cond_br %small, ^done(%n : i32), ^recurse
^recurse:
  %m = arith.subi %n, %one : i32
  %l = arith.subi %m, %one : i32
  %a = func.call @fibonacci(%m) : (i32) -> i32
  %b = func.call @fibonacci(%l) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}

func.func @main() {
  %reps = arith.constant 4 : index
  %n = arith.constant 27 : i32
  %total = affine.for %r = 0 to %reps iter_args(%acc = %n) -> i32 {
    %value = func.call @fibonacci(%n) : (i32) -> i32
    %next = arith.addi %acc, %value : i32
    affine.yield %next : i32
  }
  vector.print %total : i32
  return
}
