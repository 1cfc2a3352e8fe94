// RUN: mlir-opt-22 %s --int-range-optimizations
// VERDICT: wrong-result
// DETAIL: result 0 is -4611686018427387904 in the source and 4611686018427387904 in the target
// WHY: the source gets result 0 from arith.ceildivsi at line 4 of @case_519312; the target gets it from arith.constant at line 2 of @case_519312
// PASS: int-range-optimizations
// PATTERN: (anonymous namespace)::MaterializeKnownConstantValues on arith.ceildivsi
// EFFECT: other-value
// NEEDS: arith.ceildivsi
// FUNCTION: case_519312
// NATIVE: confirms
// NATIVE-SOURCE: 13835058055282163712
// NATIVE-TARGET: 4611686018427387904
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The range of `ceildivsi` has the wrong sign for the smallest dividend.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 519312
// FORMAT: 1

module {
  func.func @case_519312() -> index {
    %c-9223372036854775808 = arith.constant -9223372036854775808 : index
    %c2 = arith.constant 2 : index
    %ceildivsi = arith.ceildivsi %c-9223372036854775808, %c2 : index
    return %ceildivsi : index
  }
  func.func @main() {
    %call = func.call @case_519312() : () -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_519312() -> index {
// BEFORE:   %c-9223372036854775808 = arith.constant -9223372036854775808 : index
// BEFORE:   %c2 = arith.constant 2 : index
// BEFORE:   %ceildivsi = arith.ceildivsi %c-9223372036854775808, %c2 : index
// BEFORE:   return %ceildivsi : index
// BEFORE: }

// AFTER: func.func @case_519312() -> index {
// AFTER:   %c4611686018427387904 = arith.constant 4611686018427387904 : index
// AFTER:   return %c4611686018427387904 : index
// AFTER: }
