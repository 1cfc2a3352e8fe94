// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'
// VERDICT: wrong-result
// DETAIL: result 0 is 3 in the source and 4 in the target
// WHY: the source gets result 0 from affine.for at line 2 of @case_606; the target gets it from arith.addi at line 4 of @case_606
// PASS: affine-loop-unroll-jam
// LABEL: trusts its caller
// EFFECT: other-value
// NEEDS: iter_args
// FUNCTION: case_606
// INPUT: %n: index = 1
// NATIVE: confirms
// NATIVE-SOURCE: 3
// NATIVE-TARGET: 4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Each copy of a reduction starts from the initial value, so that is added twice.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 606
// FORMAT: 1

module {
  func.func @case_606(%n: index) -> index {
    %loop = affine.for %i = 0 to 2 iter_args(%acc = %n) -> (index) {
      %addi = arith.addi %n, %acc : index
      affine.yield %addi : index
    }
    return %loop : index
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %call = func.call @case_606(%c1) : (index) -> index
    vector.print %call : index
    return
  }
}
