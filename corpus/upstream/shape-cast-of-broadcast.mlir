// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0, 0, 4] of result 0 is 2 in the source and 1 in the target
// WHY: the source gets result 0 from vector.shape_cast at line 4 of @case_22555; the target gets it from vector.broadcast at line 2 of @case_22555
// PASS: canonicalize
// PATTERN: (anonymous namespace)::ShapeCastBroadcastFolder on vector.shape_cast
// EFFECT: other-value
// NEEDS: vector.broadcast vector.shape_cast
// FUNCTION: case_22555
// INPUT: %v: vector<2x1xi32> = [[1], [2]]
// NATIVE: confirms
// NATIVE-SOURCE: ( ( ( 1, 1, 1, 1, 2, 2, 2, 2 ), ( 1, 1, 1, 1, 2, 2, 2, 2 ) ) )
// NATIVE-TARGET: ( ( ( 1, 1, 1, 1, 1, 1, 1, 1 ), ( 2, 2, 2, 2, 2, 2, 2, 2 ) ) )
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A shape cast of a broadcast becomes a broadcast that repeats other elements.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 22555
// FORMAT: 1

module {
  func.func @case_22555(%v: vector<2x1xi32>) -> vector<1x2x8xi32> {
    %broadcast = vector.broadcast %v : vector<2x1xi32> to vector<1x2x4xi32>
    %broadcast_2 = vector.broadcast %broadcast : vector<1x2x4xi32> to vector<2x2x4xi32>
    %shape_cast = vector.shape_cast %broadcast_2 : vector<2x2x4xi32> to vector<1x2x8xi32>
    return %shape_cast : vector<1x2x8xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<[[1], [2]]> : vector<2x1xi32>
    %call = func.call @case_22555(%cst) : (vector<2x1xi32>) -> vector<1x2x8xi32>
    vector.print %call : vector<1x2x8xi32>
    return
  }
}

// BEFORE: func.func @case_22555(%v: vector<2x1xi32>) -> vector<1x2x8xi32> {
// BEFORE:   %broadcast = vector.broadcast %v : vector<2x1xi32> to vector<2x2x4xi32>
// BEFORE:   %shape_cast = vector.shape_cast %broadcast : vector<2x2x4xi32> to vector<1x2x8xi32>
// BEFORE:   return %shape_cast : vector<1x2x8xi32>
// BEFORE: }

// AFTER: func.func @case_22555(%v: vector<2x1xi32>) -> vector<1x2x8xi32> {
// AFTER:   %broadcast = vector.broadcast %v : vector<2x1xi32> to vector<1x2x8xi32>
// AFTER:   return %broadcast : vector<1x2x8xi32>
// AFTER: }
