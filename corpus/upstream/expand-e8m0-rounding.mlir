// RUN: mlir-opt-22 %s --arith-expand=include-f8e8m0
// VERDICT: wrong-result
// DETAIL: result 0 is -125 in the source and -126 in the target
// WHY: the source gets result 0 from arith.bitcast at line 4 of @case_26346; the target gets it from arith.bitcast at line 8 of @case_26346
// PASS: arith-expand
// PATTERN: (anonymous namespace)::F8E8M0TruncFOpConverter on arith.truncf
// EFFECT: other-value
// NEEDS: arith.bitcast arith.truncf {include-f8e8m0}
// FUNCTION: case_26346
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// DISPUTED: It is a fault only if this cast must round to nearest, as the folder does.
// ABOUT: The truncation to `f8E8M0FNU` drops the mantissa and does not round.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 26346
// FORMAT: 1

module {
  func.func @case_26346() -> i8 {
    %cst = arith.constant 14.0 : f32
    %truncf = arith.truncf %cst : f32 to f8E8M0FNU
    %bitcast = arith.bitcast %truncf : f8E8M0FNU to i8
    return %bitcast : i8
  }
  func.func @main() {
    %call = func.call @case_26346() : () -> i8
    vector.print %call : i8
    return
  }
}

// BEFORE: func.func @case_26346() -> i8 {
// BEFORE:   %cst = arith.constant 14.0 : f32
// BEFORE:   %truncf = arith.truncf %cst : f32 to f8E8M0FNU
// BEFORE:   %bitcast = arith.bitcast %truncf : f8E8M0FNU to i8
// BEFORE:   return %bitcast : i8
// BEFORE: }

// AFTER: func.func @case_26346() -> i8 {
// AFTER:   %cst = arith.constant 14.0 : f32
// AFTER:   %bitcast = arith.bitcast %cst : f32 to i32
// AFTER:   %c23_i32 = arith.constant 23 : i32
// AFTER:   %shrui = arith.shrui %bitcast, %c23_i32 : i32
// AFTER:   %trunci = arith.trunci %shrui : i32 to i8
// AFTER:   %bitcast_2 = arith.bitcast %trunci : i8 to f8E8M0FNU
// AFTER:   %bitcast_3 = arith.bitcast %bitcast_2 : f8E8M0FNU to i8
// AFTER:   return %bitcast_3 : i8
// AFTER: }
