// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 0 with size 3 and stride 1 leaves dimension 2, of size 2; tensor.extract_slice at line 2 of @case_67414
// PASS: canonicalize
// PATTERN: (anonymous namespace)::ExtractSliceOpCastFolder on tensor.extract_slice
// CAUSE: SliceOutOfBounds
// NEEDS: tensor.extract_slice
// FUNCTION: case_67414
// INPUT: %A: tensor<?x3x?xi32> = [[[1, 2], [3, 4], [5, 6]]]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The sizes [1, 3, 1] become [1, 1, 3].
// ABOUT: The sizes of a rank-reducing slice are rewritten as if another unit dimension were dropped.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 67414
// FORMAT: 1

module {
  func.func @case_67414(%A: tensor<?x3x?xi32>) -> tensor<1x3xi32> {
    %c0 = arith.constant 0 : index
    %slice = tensor.extract_slice %A[0, %c0, 0] [1, 3, 1] [1, 1, 1] : tensor<?x3x?xi32> to tensor<1x3xi32>
    return %slice : tensor<1x3xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<[[[1, 2], [3, 4], [5, 6]]]> : tensor<1x3x2xi32>
    %cast = tensor.cast %cst : tensor<1x3x2xi32> to tensor<?x3x?xi32>
    %call = func.call @case_67414(%cast) : (tensor<?x3x?xi32>) -> tensor<1x3xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c3 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<1x3xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_67414(%A: tensor<?x3x?xi32>) -> tensor<1x3xi32> {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %slice = tensor.extract_slice %A[0, %c0, 0] [1, 3, 1] [1, 1, 1] : tensor<?x3x?xi32> to tensor<1x3xi32>
// BEFORE:   return %slice : tensor<1x3xi32>
// BEFORE: }

// AFTER: func.func @case_67414(%A: tensor<?x3x?xi32>) -> tensor<1x3xi32> {
// AFTER:   %slice = tensor.extract_slice %A[0, 0, 0] [1, 1, 3] [1, 1, 1] : tensor<?x3x?xi32> to tensor<1x3xi32>
// AFTER:   return %slice : tensor<1x3xi32>
// AFTER: }
