// RUN: mlir-opt-22 %s --arith-emulate-wide-int=widest-int-supported=32
// VERDICT: new-ub
// DETAIL: result 0 is 0 in the source and poison in the target
// WHY: the source gets result 0 from arith.trunci at line 5 of @case_69651; the target gets it from vector.extract at line 24 of @case_69651
// PASS: arith-emulate-wide-int
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: arith.extui arith.shrui arith.trunci
// FUNCTION: case_69651
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -454377472
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An emulated shift by 0 shifts one half by its whole width.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 69651
// FORMAT: 1

module {
  func.func @case_69651() -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %extui = arith.extui %c0_i32 : i32 to i64
    %shrui = arith.shrui %extui, %extui : i64
    %trunci = arith.trunci %shrui : i64 to i32
    return %trunci : i32
  }
  func.func @main() {
    %call = func.call @case_69651() : () -> i32
    vector.print %call : i32
    return
  }
}
