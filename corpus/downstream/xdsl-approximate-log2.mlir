// RUN: xdsl-opt %s -p approximate-math-with-bitcast
// VERDICT: wrong-result
// `log2` gets the formula for `exp2`, so the result is wrong under any tolerance.

// loopcheck: --range=2..8 --rtol 0.5
func.func @bits_needed(%x: f32) -> f32 {
  %log = math.log2 %x : f32
  return %log : f32
}
