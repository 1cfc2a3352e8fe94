// RUN: mlir-opt-22 %s --test-scf-uplift-while-to-for
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: test-scf-uplift-while-to-for
// LABEL: test pass
// EFFECT: other-value
// NEEDS: scf.while
// FUNCTION: case_9272
// INPUT: ()
// PATTERN: (anonymous namespace)::UpliftWhileOp on scf.while
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The counter after the loop is one step short.
// IN: 19, 22
// KNOWN: #219616
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 9272
// FORMAT: 1

module {
  func.func @case_9272() -> i64 {
    %c1 = arith.constant 1 : index
    %0 = scf.while (%arg0 = %c1) : (index) -> index {
      %1 = arith.cmpi slt, %arg0, %c1 : index
      scf.condition(%1) %arg0 : index
    } do {
    ^bb0(%arg1: index):
      %2 = arith.addi %arg1, %c1 : index
      scf.yield %2 : index
    }
    %3 = arith.index_cast %0 : index to i64
    return %3 : i64
  }
  func.func @main() {
    %0 = func.call @case_9272() : () -> i64
    vector.print %0 : i64
    return
  }
}
