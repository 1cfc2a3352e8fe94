// RUN: mlir-opt-22 %s --arith-expand=include-f8e8m0
// VERDICT: wrong-result
// DETAIL: result 0 is 5.877472e-39 in the source and 0.0 in the target
// WHY: the source gets result 0 from arith.extf at line 4 of @case_69402; the target gets it from arith.bitcast at line 12 of @case_69402
// PASS: arith-expand
// PATTERN: (anonymous namespace)::F8E8M0ExtFOpConverter on arith.extf
// EFFECT: other-value
// NEEDS: arith.bitcast arith.extf {include-f8e8m0}
// FUNCTION: case_69402
// NATIVE: confirms
// NATIVE-SOURCE: 4194304
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The smallest `f8E8M0FNU`, 2^-127, is extended to 0.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 69402
// FORMAT: 1

module {
  func.func @case_69402() -> f32 {
    %c0_i8 = arith.constant 0 : i8
    %bitcast = arith.bitcast %c0_i8 : i8 to f8E8M0FNU
    %extf = arith.extf %bitcast : f8E8M0FNU to f32
    return %extf : f32
  }
  func.func @main() {
    %call = func.call @case_69402() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_69402() -> f32 {
// BEFORE:   %c0_i8 = arith.constant 0 : i8
// BEFORE:   %bitcast = arith.bitcast %c0_i8 : i8 to f8E8M0FNU
// BEFORE:   %extf = arith.extf %bitcast : f8E8M0FNU to f32
// BEFORE:   return %extf : f32
// BEFORE: }

// AFTER: func.func @case_69402() -> f32 {
// AFTER:   %c0_i8 = arith.constant 0 : i8
// AFTER:   %bitcast = arith.bitcast %c0_i8 : i8 to f8E8M0FNU
// AFTER:   %bitcast_2 = arith.bitcast %bitcast : f8E8M0FNU to i8
// AFTER:   %c-1_i8 = arith.constant -1 : i8
// AFTER:   %c-1_i32 = arith.constant -1 : i32
// AFTER:   %c23_i32 = arith.constant 23 : i32
// AFTER:   %extui = arith.extui %bitcast_2 : i8 to i32
// AFTER:   %shli = arith.shli %extui, %c23_i32 : i32
// AFTER:   %cmpi = arith.cmpi eq, %bitcast_2, %c-1_i8 : i8
// AFTER:   %select = arith.select %cmpi, %c-1_i32, %shli : i32
// AFTER:   %bitcast_3 = arith.bitcast %select : i32 to f32
// AFTER:   return %bitcast_3 : f32
// AFTER: }
