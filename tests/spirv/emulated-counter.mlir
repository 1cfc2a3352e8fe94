// In 32 bits, the bound is 2^32 - 1 and not 255.
// PASSES: --convert-scf-to-spirv
// VERDICT: unsupported
// SAYS: emulates i8 in 32 bits
func.func @count(%x: i32) -> i32 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %most = arith.constant -1 : i8
  %sum = scf.for unsigned %i = %zero to %most step %one iter_args(%acc = %x) -> i32 : i8 {
    %next = arith.addi %acc, %x : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
