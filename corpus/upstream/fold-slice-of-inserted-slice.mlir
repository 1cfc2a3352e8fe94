// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0, 0, 0] of result 0 is 1 in the source and 0 in the target
// WHY: the source gets result 0 from vector.broadcast at line 8 of @case_16855; the target gets it from arith.constant at line 2 of @case_16855
// PASS: canonicalize
// FOLDER: vector.extract_strided_slice
// EFFECT: other-value
// NEEDS: vector.broadcast vector.extract_strided_slice vector.insert_strided_slice vector.transpose
// FUNCTION: case_16855
// INPUT: %v: vector<2x3xi32> = [[1, 2, 3], [4, 5, 6]]
// NATIVE: confirms-unfolded
// NATIVE-SOURCE: ( ( ( 1, 0 ), ( 1, 0 ), ( 1, 0 ) ), ( ( 0, 0 ), ( 0, 0 ), ( 0, 0 ) ), ( ( 0, 0 ), ( 0, 0 ), ( 0, 0 ) ) )
// NATIVE-TARGET: ( ( ( 0, 0 ), ( 0, 0 ), ( 0, 0 ) ), ( ( 0, 0 ), ( 0, 0 ), ( 0, 0 ) ), ( ( 0, 0 ), ( 0, 0 ), ( 0, 0 ) ) )
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Only the dimensions that the extraction lists are checked to lie in the inserted part.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 32, case 16855
// FORMAT: 1

module {
  func.func @case_16855(%v: vector<2x3xi32>) -> vector<3x3x2xi32> {
    %cst = arith.constant dense<0> : vector<2x2xi32>
    %insert_strided_slice = vector.insert_strided_slice %cst, %v {offsets = [0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<2x3xi32>
    %extract_strided_slice = vector.extract_strided_slice %insert_strided_slice {offsets = [0], sizes = [1], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
    %cst_2 = arith.constant dense<0> : vector<2x1x3xi32>
    %insert_strided_slice_2 = vector.insert_strided_slice %extract_strided_slice, %cst_2 {offsets = [0, 0, 0], strides = [1, 1]} : vector<1x3xi32> into vector<2x1x3xi32>
    %transpose = vector.transpose %insert_strided_slice_2, [2, 1, 0] : vector<2x1x3xi32> to vector<3x1x2xi32>
    %broadcast = vector.broadcast %transpose : vector<3x1x2xi32> to vector<3x3x2xi32>
    return %broadcast : vector<3x3x2xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
    %call = func.call @case_16855(%cst) : (vector<2x3xi32>) -> vector<3x3x2xi32>
    vector.print %call : vector<3x3x2xi32>
    return
  }
}

// BEFORE: func.func @case_16855(%v: vector<2x3xi32>) -> vector<3x3x2xi32> {
// BEFORE:   %cst = arith.constant dense<0> : vector<2x1x3xi32>
// BEFORE:   %cst_2 = arith.constant dense<0> : vector<2x2xi32>
// BEFORE:   %insert_strided_slice = vector.insert_strided_slice %cst_2, %v {offsets = [0, 1], strides = [1, 1]} : vector<2x2xi32> into vector<2x3xi32>
// BEFORE:   %extract_strided_slice = vector.extract_strided_slice %insert_strided_slice {offsets = [0], sizes = [1], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
// BEFORE:   %insert_strided_slice_2 = vector.insert_strided_slice %extract_strided_slice, %cst {offsets = [0, 0, 0], strides = [1, 1]} : vector<1x3xi32> into vector<2x1x3xi32>
// BEFORE:   %transpose = vector.transpose %insert_strided_slice_2, [2, 1, 0] : vector<2x1x3xi32> to vector<3x1x2xi32>
// BEFORE:   %broadcast = vector.broadcast %transpose : vector<3x1x2xi32> to vector<3x3x2xi32>
// BEFORE:   return %broadcast : vector<3x3x2xi32>
// BEFORE: }

// AFTER: func.func @case_16855(%v: vector<2x3xi32>) -> vector<3x3x2xi32> {
// AFTER:   %cst = arith.constant dense<0> : vector<2x1x3xi32>
// AFTER:   %cst_2 = arith.constant dense<0> : vector<1x3xi32>
// AFTER:   %insert_strided_slice = vector.insert_strided_slice %cst_2, %cst {offsets = [0, 0, 0], strides = [1, 1]} : vector<1x3xi32> into vector<2x1x3xi32>
// AFTER:   %transpose = vector.transpose %insert_strided_slice, [2, 1, 0] : vector<2x1x3xi32> to vector<3x1x2xi32>
// AFTER:   %broadcast = vector.broadcast %transpose : vector<3x1x2xi32> to vector<3x3x2xi32>
// AFTER:   return %broadcast : vector<3x3x2xi32>
// AFTER: }
