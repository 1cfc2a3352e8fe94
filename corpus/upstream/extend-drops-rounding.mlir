// RUN: mlir-opt-22 %s --math-extend-to-supported-types --math-uplift-to-fma
// VERDICT: wrong-result
// DETAIL: element [3] of result 0 is inf in the source and 16.0 in the target
// WHY: the source gets result 0 from math.log2 at line 3 of @case_26036; the target gets it from arith.truncf at line 5 of @case_26036
// PASS: math-uplift-to-fma
// FOLDER: arith.extf
// EFFECT: other-value
// NEEDS: math.exp2 math.log2
// FUNCTION: case_26036
// INPUT: %v: vector<4xf16> = [NaN, 0.25, 11.0, 16.0]
// NATIVE: cannot-run
// NATIVE-SOURCE: ( -1, 13313, 18816, 31744 )
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// READING: excess-precision
// ABOUT: The casts between two widened ops are folded, so an overflow of `f16` is lost.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 26036
// FORMAT: 1

module {
  func.func @case_26036(%v: vector<4xf16>) -> vector<4xf16> {
    %exp2 = math.exp2 %v : vector<4xf16>
    %log2 = math.log2 %exp2 : vector<4xf16>
    return %log2 : vector<4xf16>
  }
  func.func @main() {
    %cst = arith.constant dense<[0x7E00, 0.25, 11.0, 16.0]> : vector<4xf16>
    %call = func.call @case_26036(%cst) : (vector<4xf16>) -> vector<4xf16>
    %cst_2 = arith.constant dense<-1> : vector<4xi16>
    %cmpf = arith.cmpf uno, %call, %call : vector<4xf16>
    %bitcast = arith.bitcast %call : vector<4xf16> to vector<4xi16>
    %select = arith.select %cmpf, %cst_2, %bitcast : vector<4xi1>, vector<4xi16>
    vector.print %select : vector<4xi16>
    return
  }
}

// BEFORE: func.func @case_26036(%v: vector<4xf16>) -> vector<4xf16> {
// BEFORE:   %extf = arith.extf %v fastmath<contract> : vector<4xf16> to vector<4xf32>
// BEFORE:   %exp2 = math.exp2 %extf : vector<4xf32>
// BEFORE:   %truncf = arith.truncf %exp2 fastmath<contract> : vector<4xf32> to vector<4xf16>
// BEFORE:   %extf_2 = arith.extf %truncf fastmath<contract> : vector<4xf16> to vector<4xf32>
// BEFORE:   %log2 = math.log2 %extf_2 : vector<4xf32>
// BEFORE:   %truncf_2 = arith.truncf %log2 fastmath<contract> : vector<4xf32> to vector<4xf16>
// BEFORE:   return %truncf_2 : vector<4xf16>
// BEFORE: }

// AFTER: func.func @case_26036(%v: vector<4xf16>) -> vector<4xf16> {
// AFTER:   %extf = arith.extf %v fastmath<contract> : vector<4xf16> to vector<4xf32>
// AFTER:   %exp2 = math.exp2 %extf : vector<4xf32>
// AFTER:   %log2 = math.log2 %exp2 : vector<4xf32>
// AFTER:   %truncf = arith.truncf %log2 fastmath<contract> : vector<4xf32> to vector<4xf16>
// AFTER:   return %truncf : vector<4xf16>
// AFTER: }
