// RUN: mlir-opt-22 %s --convert-scf-to-spirv
// VERDICT: new-ub
// DETAIL: result 1 is 1 in the source and uninitialised in the target
// PASS: convert-scf-to-spirv
// CAUSE: Poison
// NEEDS: empty-loop iter_args
// FUNCTION: case_145
// NATIVE: cannot-run
// NATIVE-SOURCE: 1 1
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target loads a `spirv.Variable` that nothing has stored.
// ABOUT: The variable for a result is stored only in the body, so a loop with no iteration leaves it undefined.
// IN: 19, 22
// KNOWN: #211981
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 145
// FORMAT: 1

module {
  func.func @case_145() -> (index, index) {
    %c1 = arith.constant 1 : index
    %loop = scf.for %i = %c1 to %c1 step %c1 iter_args(%acc = %c1) -> (index) {
      scf.yield %c1 : index
    }
    return %c1, %loop : index, index
  }
  func.func @main() {
    %call, %call_2 = func.call @case_145() : () -> (index, index)
    vector.print %call : index
    vector.print %call_2 : index
    return
  }
}
