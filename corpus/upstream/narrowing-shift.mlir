// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=2
// VERDICT: new-ub
// DETAIL: result 0 is 0 in the source and poison in the target
// PASS: arith-int-range-narrowing
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.shrsi
// FUNCTION: case_13746
// INPUT: ()
// PATTERN: (anonymous namespace)::NarrowElementwise on arith.shrsi
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -2007212032
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A shift amount does not fit the narrowed width.
// IN: 22
// KNOWN: set, #218191
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13746
// FORMAT: 1

module {
  func.func @case_13746() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c2_i32 = arith.constant 2 : i32
    %0 = arith.addi %c0_i32, %c2_i32 : i32
    %1 = arith.shrsi %c0_i32, %0 : i32
    return %1 : i32
  }
  func.func @main() {
    %0 = func.call @case_13746() : () -> i32
    vector.print %0 : i32
    return
  }
}
