"toy.func"() <{sym_name = "scale", function_type = (!toy.box<i32>) -> i32}> ({
^bb0(%box: !toy.box<i32>):
  %x = "toy.open"(%box) : (!toy.box<i32>) -> i32
  %y = "toy.twice"(%x) : (i32) -> i32
  %z = "toy.twice"(%y) : (i32) -> i32
  "toy.return"(%z) : (i32) -> ()
}) : () -> ()
