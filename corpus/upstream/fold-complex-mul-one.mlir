// RUN: mlir-opt-22 %s --convert-complex-to-llvm
// VERDICT: wrong-result
// DETAIL: result 0 is 0.0 in the source and -0.0 in the target
// PASS: convert-complex-to-llvm
// FOLDER: complex.mul
// EFFECT: other-value
// NEEDS: complex.constant complex.mul complex.re
// FUNCTION: case_18265
// NATIVE: confirms-unfolded
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -9223372036854775808
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A product with 1 + 0i is dropped, although it changes the sign of a zero.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 18265
// FORMAT: 1

module {
  func.func @case_18265() -> f64 {
    %constant = complex.constant [-0.0 : f64, -0.0 : f64] : complex<f64>
    %constant_2 = complex.constant [1.0 : f64, 0.0 : f64] : complex<f64>
    %mul = complex.mul %constant, %constant_2 : complex<f64>
    %re = complex.re %mul : complex<f64>
    return %re : f64
  }
  func.func @main() {
    %call = func.call @case_18265() : () -> f64
    %c-1_i64 = arith.constant -1 : i64
    %cmpf = arith.cmpf uno, %call, %call : f64
    %bitcast = arith.bitcast %call : f64 to i64
    %select = arith.select %cmpf, %c-1_i64, %bitcast : i64
    vector.print %select : i64
    return
  }
}

// BEFORE: func.func @case_18265() -> f64 {
// BEFORE:   %constant = complex.constant [-0.0 : f64, -0.0 : f64] : complex<f64>
// BEFORE:   %constant_2 = complex.constant [1.0 : f64, 0.0 : f64] : complex<f64>
// BEFORE:   %mul = complex.mul %constant, %constant_2 : complex<f64>
// BEFORE:   %re = complex.re %mul : complex<f64>
// BEFORE:   return %re : f64
// BEFORE: }

// AFTER: func.func @case_18265() -> f64 {
// AFTER:   %constant = complex.constant [-0.0 : f64, -0.0 : f64] : complex<f64>
// AFTER:   %re = complex.re %constant : complex<f64>
// AFTER:   return %re : f64
// AFTER: }
