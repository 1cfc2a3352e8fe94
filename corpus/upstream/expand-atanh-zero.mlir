// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: element [0, 1] of result 0 is -0.0 in the source and 0.0 in the target
// WHY: the source gets result 0 from math.atanh at line 2 of @case_70094; the target gets it from arith.mulf at line 9 of @case_70094
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.atanh
// EFFECT: other-value
// NEEDS: math.atanh
// FUNCTION: case_70094
// INPUT: %v: vector<1x2xf32> = [[0.5, -0.0]]
// NATIVE: confirms
// NATIVE-SOURCE: ( ( 1057791828, -2147483648 ) )
// NATIVE-TARGET: ( ( 1057791828, 0 ) )
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The logarithm of a quotient loses a small operand and the sign of zero.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 70094
// FORMAT: 1

module {
  func.func @case_70094(%v: vector<1x2xf32>) -> vector<1x2xf32> {
    %atanh = math.atanh %v : vector<1x2xf32>
    return %atanh : vector<1x2xf32>
  }
  func.func @main() {
    %cst = arith.constant dense<[[0.5, -0.0]]> : vector<1x2xf32>
    %call = func.call @case_70094(%cst) : (vector<1x2xf32>) -> vector<1x2xf32>
    %cst_2 = arith.constant dense<-1> : vector<1x2xi32>
    %cmpf = arith.cmpf uno, %call, %call : vector<1x2xf32>
    %bitcast = arith.bitcast %call : vector<1x2xf32> to vector<1x2xi32>
    %select = arith.select %cmpf, %cst_2, %bitcast : vector<1x2xi1>, vector<1x2xi32>
    vector.print %select : vector<1x2xi32>
    return
  }
}

// BEFORE: func.func @case_70094(%v: vector<1x2xf32>) -> vector<1x2xf32> {
// BEFORE:   %atanh = math.atanh %v : vector<1x2xf32>
// BEFORE:   return %atanh : vector<1x2xf32>
// BEFORE: }

// AFTER: func.func @case_70094(%v: vector<1x2xf32>) -> vector<1x2xf32> {
// AFTER:   %cst = arith.constant dense<0.5> : vector<1x2xf32>
// AFTER:   %cst_2 = arith.constant dense<1.0> : vector<1x2xf32>
// AFTER:   %addf = arith.addf %v, %cst_2 : vector<1x2xf32>
// AFTER:   %negf = arith.negf %v : vector<1x2xf32>
// AFTER:   %addf_2 = arith.addf %negf, %cst_2 : vector<1x2xf32>
// AFTER:   %divf = arith.divf %addf, %addf_2 : vector<1x2xf32>
// AFTER:   %log = math.log %divf : vector<1x2xf32>
// AFTER:   %mulf = arith.mulf %log, %cst : vector<1x2xf32>
// AFTER:   return %mulf : vector<1x2xf32>
// AFTER: }
