// RUN: mlir-opt-22 %s --convert-complex-to-standard
// VERDICT: new-ub
// DETAIL: result 0 is 1.0 in the source and poison in the target
// PASS: convert-complex-to-standard
// PATTERN: (anonymous namespace)::SqrtOpConversion on complex.sqrt
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: complex.constant complex.re complex.sqrt
// FUNCTION: case_256514
// NATIVE: source-differs
// NATIVE-SOURCE: 1065353215
// NATIVE-TARGET: 1065353215
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The root of 2i is 1 + i, and no operand or result of the source is infinite.
// ABOUT: The expansion puts `ninf` on its own ops, which meet an infinity for finite operands.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 256514
// FORMAT: 1

module {
  func.func @case_256514() -> f32 {
    %constant = complex.constant [-0.0 : f32, 2.0 : f32] : complex<f32>
    %sqrt = complex.sqrt %constant fastmath<ninf> : complex<f32>
    %re = complex.re %sqrt : complex<f32>
    return %re : f32
  }
  func.func @main() {
    %call = func.call @case_256514() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_256514() -> f32 {
// BEFORE:   %constant = complex.constant [-0.0 : f32, 2.0 : f32] : complex<f32>
// BEFORE:   %sqrt = complex.sqrt %constant fastmath<ninf> : complex<f32>
// BEFORE:   %re = complex.re %sqrt : complex<f32>
// BEFORE:   return %re : f32
// BEFORE: }

// AFTER: func.func @case_256514() -> f32 {
// AFTER:   %constant = complex.constant [-0.0 : f32, 2.0 : f32] : complex<f32>
// AFTER:   %cst = arith.constant 0.0 : f32
// AFTER:   %cst_2 = arith.constant 0.5 : f32
// AFTER:   %re = complex.re %constant : complex<f32>
// AFTER:   %im = complex.im %constant : complex<f32>
// AFTER:   %cst_3 = arith.constant 1.0 : f32
// AFTER:   %absf = math.absf %re fastmath<ninf> : f32
// AFTER:   %absf_2 = math.absf %im fastmath<ninf> : f32
// AFTER:   %maximumf = arith.maximumf %absf, %absf_2 fastmath<ninf> : f32
// AFTER:   %minimumf = arith.minimumf %absf, %absf_2 fastmath<ninf> : f32
// AFTER:   %divf = arith.divf %minimumf, %maximumf : f32
// AFTER:   %mulf = arith.mulf %divf, %divf : f32
// AFTER:   %addf = arith.addf %mulf, %cst_3 : f32
// AFTER:   %cst_4 = arith.constant 0.25 : f32
// AFTER:   %sqrt = math.sqrt %maximumf : f32
// AFTER:   %powf = math.powf %addf, %cst_4 : f32
// AFTER:   %mulf_2 = arith.mulf %sqrt, %powf : f32
// AFTER:   %cmpf = arith.cmpf uno, %mulf_2, %mulf_2 : f32
// AFTER:   %select = arith.select %cmpf, %minimumf, %mulf_2 : f32
// AFTER:   %atan2 = math.atan2 %im, %re fastmath<ninf> : f32
// AFTER:   %mulf_3 = arith.mulf %atan2, %cst_2 fastmath<ninf> : f32
// AFTER:   %cos = math.cos %mulf_3 fastmath<ninf> : f32
// AFTER:   %sin = math.sin %mulf_3 fastmath<ninf> : f32
// AFTER:   %cmpf_2 = arith.cmpf oeq, %sin, %cst fastmath<ninf> : f32
// AFTER:   %mulf_4 = arith.mulf %select, %cos fastmath<ninf> : f32
// AFTER:   %mulf_5 = arith.mulf %select, %sin fastmath<ninf> : f32
// AFTER:   %select_2 = arith.select %cmpf_2, %cst, %mulf_5 : f32
// AFTER:   %cst_5 = arith.constant 0x7F800000 : f32
// AFTER:   %cst_6 = arith.constant 0xFF800000 : f32
// AFTER:   %cst_7 = arith.constant 0x7FC00000 : f32
// AFTER:   %absf_3 = math.absf %im fastmath<ninf> : f32
// AFTER:   %cmpf_3 = arith.cmpf oeq, %absf_3, %cst_5 fastmath<ninf> : f32
// AFTER:   %cmpf_4 = arith.cmpf one, %absf_3, %cst_5 fastmath<ninf> : f32
// AFTER:   %cmpf_5 = arith.cmpf oeq, %re, %cst_5 fastmath<ninf> : f32
// AFTER:   %cmpf_6 = arith.cmpf oeq, %re, %cst_6 fastmath<ninf> : f32
// AFTER:   %andi = arith.andi %cmpf_6, %cmpf_4 : i1
// AFTER:   %select_3 = arith.select %andi, %cst, %mulf_4 : f32
// AFTER:   %ori = arith.ori %cmpf_3, %cmpf_5 : i1
// AFTER:   %select_4 = arith.select %ori, %cst_5, %select_3 : f32
// AFTER:   %copysign = math.copysign %cst_5, %im fastmath<ninf> : f32
// AFTER:   %cmpf_7 = arith.cmpf uno, %select, %select : f32
// AFTER:   %select_5 = arith.select %cmpf_7, %cst_7, %select_2 : f32
// AFTER:   %ori_2 = arith.ori %cmpf_3, %cmpf_6 : i1
// AFTER:   %select_6 = arith.select %ori_2, %copysign, %select_5 : f32
// AFTER:   %cmpf_8 = arith.cmpf oeq, %select, %cst fastmath<ninf> : f32
// AFTER:   %select_7 = arith.select %cmpf_8, %cst, %select_4 : f32
// AFTER:   %select_8 = arith.select %cmpf_8, %cst, %select_6 : f32
// AFTER:   %create = complex.create %select_7, %select_8 : complex<f32>
// AFTER:   %re_2 = complex.re %create : complex<f32>
// AFTER:   return %re_2 : f32
// AFTER: }
