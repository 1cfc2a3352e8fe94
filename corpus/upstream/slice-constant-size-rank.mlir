// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: shape [2, 1] does not match [1, -1]; tensor.cast at line 4 of @case_29004
// PASS: canonicalize
// PATTERN: mlir::OpWithOffsetSizesAndStridesConstantArgumentFolder<mlir::tensor::ExtractSliceOp, SliceReturnTypeCanonicalizer, SliceCanonicalizer> on tensor.extract_slice
// CAUSE: ShapeMismatch
// NEEDS: tensor.extract_slice tensor.insert_slice
// FUNCTION: case_29004
// INPUT: %A: tensor<1x2x1xindex> = [[[1], [2]]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1 2
// NATIVE-TARGET: 1 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target casts a 2x1 tensor to `1x?`.
// ABOUT: With a size made constant, the new type drops another unit dimension than the old one.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 29004
// FORMAT: 1

module {
  func.func @case_29004(%A: tensor<1x2x1xindex>) -> tensor<1x2x1xindex> {
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %slice = tensor.extract_slice %A[%c0, %c0, %c0] [1, %c2, 1] [1, 1, 1] : tensor<1x2x1xindex> to tensor<1x?xindex>
    %insert_slice = tensor.insert_slice %slice into %A[%c0, %c0, %c0] [1, %c2, 1] [1, 1, 1] : tensor<1x?xindex> into tensor<1x2x1xindex>
    return %insert_slice : tensor<1x2x1xindex>
  }
  func.func @main() {
    %cst = arith.constant dense<[[[1], [2]]]> : tensor<1x2x1xindex>
    %call = func.call @case_29004(%cst) : (tensor<1x2x1xindex>) -> tensor<1x2x1xindex>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c2 step %c1 {
        scf.for %k = %c0 to %c1_3 step %c1 {
          %extract = tensor.extract %call[%i, %j, %k] : tensor<1x2x1xindex>
          vector.print %extract : index
        }
      }
    }
    return
  }
}

// BEFORE: func.func @case_29004(%A: tensor<1x2x1xindex>) -> tensor<1x2x1xindex> {
// BEFORE:   return %A : tensor<1x2x1xindex>
// BEFORE: }

// AFTER: func.func @case_29004(%A: tensor<1x2x1xindex>) -> tensor<1x2x1xindex> {
// AFTER:   %c2 = arith.constant 2 : index
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %slice = tensor.extract_slice %A[0, 0, 0] [1, %c2, 1] [1, 1, 1] : tensor<1x2x1xindex> to tensor<?x1xindex>
// AFTER:   %cast = tensor.cast %slice : tensor<?x1xindex> to tensor<1x?xindex>
// AFTER:   %insert_slice = tensor.insert_slice %cast into %A[%c0, %c0, %c0] [1, %c2, 1] [1, 1, 1] : tensor<1x?xindex> into tensor<1x2x1xindex>
// AFTER:   return %insert_slice : tensor<1x2x1xindex>
// AFTER: }
