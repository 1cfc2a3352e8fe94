// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=8
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: arith-int-range-narrowing
// EFFECT: other-value
// NEEDS: nothing
// FUNCTION: case_13671
// INPUT: ()
// PATTERN: (anonymous namespace)::NarrowCmpI on arith.cmpi
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A signed comparison is narrowed to a width that holds its operand only as unsigned.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13671
// FORMAT: 1

module {
  func.func @case_13671() -> i1 {
    %c-1_i8 = arith.constant -1 : i8
    %0 = arith.extui %c-1_i8 : i8 to i32
    %c0_i32 = arith.constant 0 : i32
    %1 = arith.cmpi sgt, %0, %c0_i32 : i32
    return %1 : i1
  }
  func.func @main() {
    %0 = func.call @case_13671() : () -> i1
    vector.print %0 : i1
    return
  }
}
