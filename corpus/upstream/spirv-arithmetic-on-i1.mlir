// RUN: mlir-opt-22 %s --convert-arith-to-spirv
// VERDICT: invalid-ir
// DETAIL: 'spirv.IAdd' op operand #0 must be 8/16/32/64-bit integer or fixed-length vector of 8/16/32/64-bit integer values of length 2/3/4/8/16 or Cooperative Matrix of 8/16/32/64-bit integer values, but got 'i1'
// PASS: convert-arith-to-spirv
// PATTERN: (anonymous namespace)::ElementwiseArithOpPattern<mlir::arith::AddIOp, mlir::spirv::IAddOp> on arith.addi
// CAUSE: 'spirv.IAdd' op operand _ must be _ integer or fixed-length vector of _ integer values of
// NEEDS: arith.addi
// FUNCTION: case_85
// INPUT: %cond: i1 = 0
// ABOUT: Arithmetic on `i1` becomes ops that take no booleans.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 85
// FORMAT: 1

module {
  func.func @case_85(%cond: i1) {
    %addi = arith.addi %cond, %cond : i1
    return
  }
  func.func @main() {
    %false = arith.constant false
    func.call @case_85(%false) : (i1) -> ()
    return
  }
}

// BEFORE: func.func @case_85(%cond: i1) {
// BEFORE:   %addi = arith.addi %cond, %cond : i1
// BEFORE:   return
// BEFORE: }
