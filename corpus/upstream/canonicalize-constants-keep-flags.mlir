// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: new-ub
// DETAIL: result 0 is -1 in the source and poison in the target
// WHY: the source gets result 0 from arith.addi at line 4 of @case_2688; the target gets it from arith.subi at line 3 of @case_2688
// PASS: canonicalize
// PATTERN: (anonymous namespace)::AddISubConstantLHS on arith.addi
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.addi arith.subi
// FUNCTION: case_2688
// INPUT: %x: i32 = -1
// NATIVE: shows-nothing
// NATIVE-SOURCE: -1
// NATIVE-TARGET: -1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: -1 - x and -1 + that do not wrap for x = -1, and -2 - x does. `AddIAddConstant` and its siblings do the same.
// ABOUT: Two constants are merged, and the overflow flag stays although the merged op may wrap.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 2688
// FORMAT: 1

module {
  func.func @case_2688(%x: i32) -> i32 {
    %c-1_i32 = arith.constant -1 : i32
    %subi = arith.subi %c-1_i32, %x overflow<nuw> : i32
    %addi = arith.addi %c-1_i32, %subi overflow<nuw> : i32
    return %addi : i32
  }
  func.func @main() {
    %c-1_i32 = arith.constant -1 : i32
    %call = func.call @case_2688(%c-1_i32) : (i32) -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_2688(%x: i32) -> i32 {
// BEFORE:   %c-1_i32 = arith.constant -1 : i32
// BEFORE:   %subi = arith.subi %c-1_i32, %x overflow<nuw> : i32
// BEFORE:   %addi = arith.addi %subi, %c-1_i32 overflow<nuw> : i32
// BEFORE:   return %addi : i32
// BEFORE: }

// AFTER: func.func @case_2688(%x: i32) -> i32 {
// AFTER:   %c-2_i32 = arith.constant -2 : i32
// AFTER:   %subi = arith.subi %c-2_i32, %x overflow<nuw> : i32
// AFTER:   return %subi : i32
// AFTER: }
