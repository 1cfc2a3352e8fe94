// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: integer-counter iter_args negative-bound step
// FUNCTION: case_370
// INPUT: ()
// PATTERN: (anonymous namespace)::SimplifyTrivialLoops on scf.for
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The distance between `i8` bounds overflows, and the loop is taken to be empty.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 370
// FORMAT: 1

module {
  func.func @case_370() -> i64 {
    %c1_i64 = arith.constant 1 : i64
    %c-74_i8 = arith.constant -74 : i8
    %c54_i8 = arith.constant 54 : i8
    %c0_i64 = arith.constant 0 : i64
    %0 = scf.for %arg0 = %c-74_i8 to %c54_i8 step %c54_i8 iter_args(%arg1 = %c0_i64) -> (i64) : i8 {
      scf.yield %c1_i64 : i64
    }
    return %0 : i64
  }
  func.func @main() {
    %0 = func.call @case_370() : () -> i64
    vector.print %0 : i64
    return
  }
}
