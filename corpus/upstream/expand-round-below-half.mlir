// RUN: mlir-opt-22 %s --math-expand-ops
// VERDICT: wrong-result
// DETAIL: element [0, 2, 1] of result 0 is -0.0 in the source and -1.0 in the target
// WHY: the source gets result 0 from math.round at line 2 of @case_17001; the target gets it from arith.select at line 16 of @case_17001
// PASS: math-expand-ops
// PATTERN: (unnamed) on math.round
// EFFECT: other-value
// NEEDS: math.round
// FUNCTION: case_17001
// INPUT: %v: vector<1x3x3xf32> = [[[-8.01057, -2.0, -0.0], [NaN, 1.5, 14.0], [-4.7223665e21, -0.49999997, 2.0]]]
// NATIVE: confirms
// NATIVE-SOURCE: ( ( ( -1056964608, -1073741824, -2147483648 ), ( -1, 1073741824, 1096810496 ), ( -478150656, -2147483648, 1073741824 ) ) )
// NATIVE-TARGET: ( ( ( -1056964608, -1073741824, -2147483648 ), ( -1, 1073741824, 1096810496 ), ( -478150656, -1082130432, 1073741824 ) ) )
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A half is added before truncating, which rounds the float just below 0.5 up.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17001
// FORMAT: 1

module {
  func.func @case_17001(%v: vector<1x3x3xf32>) -> vector<1x3x3xf32> {
    %round = math.round %v : vector<1x3x3xf32>
    return %round : vector<1x3x3xf32>
  }
  func.func @main() {
    %cst = arith.constant dense<[[[-8.01057, -2.0, -0.0], [0x7FC00000, 1.5, 14.0], [-4.7223665e21, -0.49999997, 2.0]]]> : vector<1x3x3xf32>
    %call = func.call @case_17001(%cst) : (vector<1x3x3xf32>) -> vector<1x3x3xf32>
    %cst_2 = arith.constant dense<-1> : vector<1x3x3xi32>
    %cmpf = arith.cmpf uno, %call, %call : vector<1x3x3xf32>
    %bitcast = arith.bitcast %call : vector<1x3x3xf32> to vector<1x3x3xi32>
    %select = arith.select %cmpf, %cst_2, %bitcast : vector<1x3x3xi1>, vector<1x3x3xi32>
    vector.print %select : vector<1x3x3xi32>
    return
  }
}

// BEFORE: func.func @case_17001(%v: vector<1x3x3xf32>) -> vector<1x3x3xf32> {
// BEFORE:   %round = math.round %v : vector<1x3x3xf32>
// BEFORE:   return %round : vector<1x3x3xf32>
// BEFORE: }

// AFTER: func.func @case_17001(%v: vector<1x3x3xf32>) -> vector<1x3x3xf32> {
// AFTER:   %cst = arith.constant dense<0.5> : vector<1x3x3xf32>
// AFTER:   %cst_2 = arith.constant dense<23> : vector<1x3x3xi32>
// AFTER:   %cst_3 = arith.constant dense<127> : vector<1x3x3xi32>
// AFTER:   %cst_4 = arith.constant dense<255> : vector<1x3x3xi32>
// AFTER:   %copysign = math.copysign %cst, %v : vector<1x3x3xf32>
// AFTER:   %addf = arith.addf %v, %copysign : vector<1x3x3xf32>
// AFTER:   %fptosi = arith.fptosi %addf : vector<1x3x3xf32> to vector<1x3x3xi64>
// AFTER:   %sitofp = arith.sitofp %fptosi : vector<1x3x3xi64> to vector<1x3x3xf32>
// AFTER:   %copysign_2 = math.copysign %sitofp, %addf : vector<1x3x3xf32>
// AFTER:   %bitcast = arith.bitcast %v : vector<1x3x3xf32> to vector<1x3x3xi32>
// AFTER:   %shrui = arith.shrui %bitcast, %cst_2 : vector<1x3x3xi32>
// AFTER:   %andi = arith.andi %shrui, %cst_4 : vector<1x3x3xi32>
// AFTER:   %subi = arith.subi %andi, %cst_3 : vector<1x3x3xi32>
// AFTER:   %cmpi = arith.cmpi sge, %subi, %cst_2 : vector<1x3x3xi32>
// AFTER:   %select = arith.select %cmpi, %v, %copysign_2 : vector<1x3x3xi1>, vector<1x3x3xf32>
// AFTER:   return %select : vector<1x3x3xf32>
// AFTER: }
