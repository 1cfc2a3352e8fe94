// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// VERDICT: wrong-result
// DETAIL: result 0 is 18 in the source and 2 in the target
// WHY: the source gets result 0 from affine.for at line 3 of @case_433; the target gets it from arith.addi at line 8 of @case_433
// PASS: affine-loop-unroll
// EFFECT: other-value
// NEEDS: iter_args shared-init
// FUNCTION: case_433
// NATIVE: confirms
// NATIVE-SOURCE: 18
// NATIVE-TARGET: 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The cleanup loop takes the wrong result where two `iter_args` start from one value.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 433
// FORMAT: 1

module {
  func.func @case_433() -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %loop, %loop_2 = affine.for %i = 0 to 17 iter_args(%acc = %c1_i32, %acc_2 = %c1_i32) -> (i32, i32) {
      %addi = arith.addi %c1_i32, %acc : i32
      affine.yield %addi, %c1_i32 : i32, i32
    }
    return %loop : i32
  }
  func.func @main() {
    %call = func.call @case_433() : () -> i32
    vector.print %call : i32
    return
  }
}
