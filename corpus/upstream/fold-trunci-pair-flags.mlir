// RUN: mlir-opt-22 %s --int-range-optimizations
// VERDICT: new-ub
// DETAIL: result 0 is -1 in the source and poison in the target
// WHY: the source gets result 0 from arith.trunci at line 3 of @case_42306; the target gets it from arith.trunci at line 2 of @case_42306
// PASS: int-range-optimizations
// FOLDER: arith.trunci
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.trunci
// FUNCTION: case_42306
// INPUT: %x: i32 = 65535
// NATIVE: shows-nothing
// NATIVE-SOURCE: -1
// NATIVE-TARGET: -1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: 65535 is -1 in `i16`, which fits `i8`. From `i32` it does not fit, so `nsw` gives poison.
// ABOUT: Two truncations become one that keeps the overflow flag of the second.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 42306
// FORMAT: 1

module {
  func.func @case_42306(%x: i32) -> i8 {
    %trunci = arith.trunci %x : i32 to i16
    %trunci_2 = arith.trunci %trunci overflow<nsw> : i16 to i8
    return %trunci_2 : i8
  }
  func.func @main() {
    %c65535_i32 = arith.constant 65535 : i32
    %call = func.call @case_42306(%c65535_i32) : (i32) -> i8
    vector.print %call : i8
    return
  }
}

// BEFORE: func.func @case_42306(%x: i32) -> i8 {
// BEFORE:   %trunci = arith.trunci %x : i32 to i16
// BEFORE:   %trunci_2 = arith.trunci %trunci overflow<nsw> : i16 to i8
// BEFORE:   return %trunci_2 : i8
// BEFORE: }

// AFTER: func.func @case_42306(%x: i32) -> i8 {
// AFTER:   %trunci = arith.trunci %x overflow<nsw> : i32 to i8
// AFTER:   return %trunci : i8
// AFTER: }
