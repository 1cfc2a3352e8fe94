// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 2 in the target
// WHY: the source gets result 0 from arith.index_castui at line 3 of @case_9204; the target gets it from %n
// PASS: canonicalize
// PATTERN: (anonymous namespace)::IndexCastUIOfIndexCastUI on arith.index_castui
// EFFECT: other-value
// NEEDS: arith.index_castui
// FUNCTION: case_9204
// INPUT: %n: index = 2
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Two unsigned casts cancel, although the first truncates.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 9204
// FORMAT: 1

module {
  func.func @case_9204(%n: index) -> index {
    %index_castui = arith.index_castui %n : index to i1
    %index_castui_2 = arith.index_castui %index_castui : i1 to index
    return %index_castui_2 : index
  }
  func.func @main() {
    %c2 = arith.constant 2 : index
    %call = func.call @case_9204(%c2) : (index) -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_9204(%n: index) -> index {
// BEFORE:   %index_castui = arith.index_castui %n : index to i1
// BEFORE:   %index_castui_2 = arith.index_castui %index_castui : i1 to index
// BEFORE:   return %index_castui_2 : index
// BEFORE: }

// AFTER: func.func @case_9204(%n: index) -> index {
// AFTER:   return %n : index
// AFTER: }
