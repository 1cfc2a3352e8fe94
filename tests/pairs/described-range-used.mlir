// A pass may rely on what an op promises of its operand.
// VERDICT: agrees
// TARGET: constant 127 => constant 124
"util.func"() <{sym_name = "round_down", function_type = (i32) -> i32}> ({
^bb0(%n: i32):
  %m = "util.assume.int"(%n) <{assumptions = [[#util.int.assumption<umax = 100, udiv = 4>]]}> : (i32) -> i32
  %mask = arith.constant 127 : i32
  %r = arith.andi %m, %mask : i32
  "util.return"(%r) : (i32) -> ()
}) : () -> ()
