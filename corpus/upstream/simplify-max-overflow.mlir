// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-simplify-min-max))'
// VERDICT: wrong-result
// DETAIL: result 0 is 2 in the source and 1 in the target
// WHY: the source gets result 0 from affine.max at line 3 of @case_108481; the target gets it from arith.constant at line 2 of @case_108481
// PASS: affine-simplify-min-max
// PATTERN: (anonymous namespace)::SimplifyAffineMaxOp on affine.max
// EFFECT: other-value
// NEEDS: affine-division affine.max
// FUNCTION: case_108481
// NATIVE: confirms
// NATIVE-SOURCE: 2
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A bound near the smallest index overflows in the analysis, and the smaller term is kept.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 108481
// FORMAT: 1

module {
  func.func @case_108481() -> index {
    %max = affine.max affine_map<() -> (2, (-9223372036854775807 - 1))>()
    %max_2 = affine.max affine_map<()[s0] -> (s0 ceildiv 2, s0)>()[%max]
    return %max_2 : index
  }
  func.func @main() {
    %call = func.call @case_108481() : () -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_108481() -> index {
// BEFORE:   %c2 = arith.constant 2 : index
// BEFORE:   return %c2 : index
// BEFORE: }

// AFTER: func.func @case_108481() -> index {
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   return %c1 : index
// AFTER: }
