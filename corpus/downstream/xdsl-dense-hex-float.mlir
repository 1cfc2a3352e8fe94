// RUN: xdsl-opt %s -p cse
// VERDICT: wrong-result
// The parser takes the bits of a float in a dense constant for its value. No pass is needed.

func.func @infinities() -> tensor<2xf32> {
  %both = arith.constant dense<[0x7F800000, 0xFF800000]> : tensor<2xf32>
  func.return %both : tensor<2xf32>
}
