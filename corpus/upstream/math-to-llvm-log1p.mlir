// RUN: mlir-opt-22 %s --convert-math-to-llvm
// VERDICT: wrong-result
// DETAIL: result 0 is -0.0 in the source and 0.0 in the target
// WHY: the source gets result 0 from math.log1p at line 3 of @case_24934; the target gets it from llvm.intr.log at line 5 of @case_24934
// PASS: convert-math-to-llvm
// PATTERN: (anonymous namespace)::Log1pOpLowering on math.log1p
// EFFECT: other-value
// NEEDS: math.log1p
// FUNCTION: case_24934
// NATIVE: confirms
// NATIVE-SOURCE: -2147483648
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `log1p(x)` becomes `log(1 + x)`, which loses a small `x` and the sign of zero.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 24934
// FORMAT: 1

module {
  func.func @case_24934() -> f32 {
    %cst = arith.constant -0.0 : f32
    %log1p = math.log1p %cst : f32
    return %log1p : f32
  }
  func.func @main() {
    %call = func.call @case_24934() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_24934() -> f32 {
// BEFORE:   %cst = arith.constant -0.0 : f32
// BEFORE:   %log1p = math.log1p %cst : f32
// BEFORE:   return %log1p : f32
// BEFORE: }

// AFTER: func.func @case_24934() -> f32 {
// AFTER:   %cst = arith.constant -0.0 : f32
// AFTER:   %constant = llvm.mlir.constant(1.0 : f32) : f32
// AFTER:   %fadd = llvm.fadd %constant, %cst : f32
// AFTER:   %log = llvm.intr.log(%fadd) : (f32) -> f32
// AFTER:   return %log : f32
// AFTER: }
