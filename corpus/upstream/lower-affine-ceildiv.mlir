// RUN: mlir-opt-22 %s --lower-affine
// VERDICT: wrong-result
// DETAIL: result 0 is -4611686018427387904 in the source and 4611686018427387904 in the target
// PASS: lower-affine
// EFFECT: other-value
// NEEDS: affine-division
// FUNCTION: case_3807
// INPUT: (-9223372036854775808)
// PATTERN: (anonymous namespace)::AffineApplyLowering on affine.apply
// ARGUMENT: Native code gives +2^62 for -2^63 `ceildiv` 2.
// ABOUT: `ceildiv` negates its dividend, which wraps for the smallest index.
// IN: 19, 22
// KNOWN: set, #215696
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 3807
// FORMAT: 1

module {
  func.func @case_3807(%arg0: index) -> index {
    %0 = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%arg0)
    return %0 : index
  }
  func.func @main() {
    %c-9223372036854775808 = arith.constant -9223372036854775808 : index
    %0 = func.call @case_3807(%c-9223372036854775808) : (index) -> index
    vector.print %0 : index
    return
  }
}
