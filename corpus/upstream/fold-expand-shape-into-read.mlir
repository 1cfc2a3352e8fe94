// RUN: mlir-opt-22 %s --fold-memref-alias-ops
// VERDICT: wrong-result
// DETAIL: element [1, 0] of result 0 is 0 in the source and 3 in the target
// WHY: the source gets result 0 from vector.transfer_read at line 5 of @case_437439; the target gets it from vector.transfer_read at line 4 of @case_437439
// WHY: the source never reads %A[1, 0], and the target reads it once: the target adds vector.transfer_read at line 4 of @case_437439
// PASS: fold-memref-alias-ops
// PATTERN: (anonymous namespace)::LoadOpOfExpandShapeOpFolder<mlir::vector::TransferReadOp> on vector.transfer_read
// EFFECT: added-iteration
// NEEDS: alias vector.transfer_read
// FUNCTION: case_437439
// INPUT: %A: memref<2x2xi32> = [[1, 2], [3, 4]]
// NATIVE: confirms
// NATIVE-SOURCE: ( ( 1, 2 ), ( 0, 0 ) ) 1 2 3 4
// NATIVE-TARGET: ( ( 1, 2 ), ( 3, 4 ) ) 1 2 3 4
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A read across a unit dimension is moved to the source, where the next row lies behind it.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 437439
// FORMAT: 1

module {
  func.func @case_437439(%A: memref<2x2xi32>) -> vector<2x2xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %expand_shape = memref.expand_shape %A [[0, 1], [2]] output_shape [2, 1, 2] : memref<2x2xi32> into memref<2x1x2xi32>
    %read = vector.transfer_read %expand_shape[%c0, %c0, %c0], %c0_i32 : memref<2x1x2xi32>, vector<2x2xi32>
    return %read : vector<2x2xi32>
  }
  memref.global "private" @input_0 : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2x2xi32>
    %call = func.call @case_437439(%input_0) : (memref<2x2xi32>) -> vector<2x2xi32>
    vector.print %call : vector<2x2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c2_2 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<2x2xi32>
        vector.print %load : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_437439(%A: memref<2x2xi32>) -> vector<2x2xi32> {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %expand_shape = memref.expand_shape %A [[0, 1], [2]] output_shape [2, 1, 2] : memref<2x2xi32> into memref<2x1x2xi32>
// BEFORE:   %read = vector.transfer_read %expand_shape[%c0, %c0, %c0], %c0_i32 {in_bounds = [false, true]} : memref<2x1x2xi32>, vector<2x2xi32>
// BEFORE:   return %read : vector<2x2xi32>
// BEFORE: }

// AFTER: func.func @case_437439(%A: memref<2x2xi32>) -> vector<2x2xi32> {
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %read = vector.transfer_read %A[%c0, %c0], %c0_i32 {in_bounds = [true, true]} : memref<2x2xi32>, vector<2x2xi32>
// AFTER:   return %read : vector<2x2xi32>
// AFTER: }
