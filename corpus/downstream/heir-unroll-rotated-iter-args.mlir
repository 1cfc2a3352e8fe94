// RUN: heir-opt %s --full-loop-unroll
// VERDICT: wrong-result
// A loop that yields one of its own arguments is unrolled wrongly.

func.func @fibonacci(%first: i32, %second: i32) -> i32 {
  %last:2 = affine.for %i = 0 to 3 iter_args(%a = %first, %b = %second) -> (i32, i32) {
    %sum = arith.addi %a, %b : i32
    affine.yield %sum, %a : i32, i32
  }
  return %last#0 : i32
}
