// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: result 0 is 1.0 in the source and NaN in the target
// WHY: the source gets result 0 from math.fpowi at line 3 of @case_17000; the target gets it from math.exp at line 5 of @case_17000
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.powf
// EFFECT: other-value
// NEEDS: math.fpowi
// FUNCTION: case_17000
// INPUT: %x: i32 = 0
// NATIVE: confirms
// NATIVE-SOURCE: 1065353216
// NATIVE-TARGET: -1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `powf` becomes `exp(b * log(a))`, which is NaN for 0 to the power of 0.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17000
// FORMAT: 1

module {
  func.func @case_17000(%x: i32) -> f32 {
    %cst = arith.constant 0.0 : f32
    %fpowi = math.fpowi %cst, %x : f32, i32
    return %fpowi : f32
  }
  func.func @main() {
    %c0_i32 = arith.constant 0 : i32
    %call = func.call @case_17000(%c0_i32) : (i32) -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_17000(%x: i32) -> f32 {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %sitofp = arith.sitofp %x : i32 to f32
// BEFORE:   %powf = math.powf %cst, %sitofp : f32
// BEFORE:   return %powf : f32
// BEFORE: }

// AFTER: func.func @case_17000(%x: i32) -> f32 {
// AFTER:   %cst = arith.constant 0xFF800000 : f32
// AFTER:   %sitofp = arith.sitofp %x : i32 to f32
// AFTER:   %mulf = arith.mulf %sitofp, %cst : f32
// AFTER:   %exp = math.exp %mulf : f32
// AFTER:   return %exp : f32
// AFTER: }
