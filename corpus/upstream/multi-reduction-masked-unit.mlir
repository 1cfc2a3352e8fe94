// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: result 0 is 0.0 in the source and 1.0 in the target
// WHY: the source gets result 0 from vector.mask at line 4 of @case_141755; the target gets it from vector.extract at line 2 of @case_141755
// PASS: canonicalize
// PATTERN: (anonymous namespace)::ElideUnitDimsInMultiDimReduction on vector.multi_reduction
// EFFECT: other-value
// NEEDS: vector.mask vector.multi_reduction
// FUNCTION: case_141755
// INPUT: %v: vector<1xf32> = [1.0]
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1065353216
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A masked `maxnumf` over a unit dimension becomes the lane, and the mask is lost.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 141755
// FORMAT: 1

module {
  func.func @case_141755(%v: vector<1xf32>) -> f32 {
    %cst = arith.constant 0.0 : f32
    %cst_2 = arith.constant dense<false> : vector<1xi1>
    %mask = vector.mask %cst_2 {
      %multi_reduction = vector.multi_reduction <maxnumf>, %v, %cst [0] : vector<1xf32> to f32
      vector.yield %multi_reduction : f32
    } : vector<1xi1> -> (f32)
    return %mask : f32
  }
  func.func @main() {
    %cst = arith.constant dense<1.0> : vector<1xf32>
    %call = func.call @case_141755(%cst) : (vector<1xf32>) -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_141755(%v: vector<1xf32>) -> f32 {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %cst_2 = arith.constant dense<false> : vector<1xi1>
// BEFORE:   %mask = vector.mask %cst_2 {
// BEFORE:     %multi_reduction = vector.multi_reduction <maxnumf>, %v, %cst [0] : vector<1xf32> to f32
// BEFORE:     vector.yield %multi_reduction : f32
// BEFORE:   } : vector<1xi1> -> (f32)
// BEFORE:   return %mask : f32
// BEFORE: }

// AFTER: func.func @case_141755(%v: vector<1xf32>) -> f32 {
// AFTER:   %extract = vector.extract %v[0] : f32 from vector<1xf32>
// AFTER:   return %extract : f32
// AFTER: }
