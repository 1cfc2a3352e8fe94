// RUN: mlir-opt-22 %s --fold-memref-alias-ops
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [0, 6] is out of bounds for %A, seen with shape [2, 6]; vector.load at line 7 of @case_39992 (%i = 5)
// PASS: fold-memref-alias-ops
// PATTERN: (anonymous namespace)::LoadOpOfCollapseShapeOpFolder<mlir::vector::LoadOp> on vector.load
// CAUSE: OutOfBounds
// NEEDS: alias vector.load vector.transfer_write
// FUNCTION: case_39992
// INPUT: %A: memref<2x6xi32> = [[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]], %B: memref<1x1x2xi32> = [[[101, 102]]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1 2 3 4 5 6 7 8 9 10 11 12 6 7
// NATIVE-TARGET: 1 2 3 4 5 6 7 8 9 10 11 12 6 7
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// READING: vector-past-row
// ABOUT: A vector load of a collapsed view is moved to the source, where it crosses a row.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 39992
// FORMAT: 1

module {
  func.func @case_39992(%A: memref<2x6xi32>, %B: memref<1x1x2xi32>) {
    %c6 = arith.constant 6 : index
    %collapse_shape = memref.collapse_shape %A [[0, 1]] : memref<2x6xi32> into memref<12xi32>
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %c6 step %c1 {
      %load = vector.load %collapse_shape[%i] : memref<12xi32>, vector<2xi32>
      %c0 = arith.constant 0 : index
      vector.transfer_write %load, %B[%c0, %c0, %c0] {in_bounds = [true]} : vector<2xi32>, memref<1x1x2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2x6xi32> = dense<[[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]]>
  memref.global "private" @input_1 : memref<1x1x2xi32> = dense<[[[101, 102]]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2x6xi32>
    %input_1 = memref.get_global @input_1 : memref<1x1x2xi32>
    func.call @case_39992(%input_0, %input_1) : (memref<2x6xi32>, memref<1x1x2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c6 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<2x6xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    %c1_4 = arith.constant 1 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0_2 to %c1_3 step %c1_2 {
      scf.for %j = %c0_2 to %c1_4 step %c1_2 {
        scf.for %k = %c0_2 to %c2_2 step %c1_2 {
          %load_2 = memref.load %input_1[%i, %j, %k] : memref<1x1x2xi32>
          vector.print %load_2 : i32
        }
      }
    }
    return
  }
}

// BEFORE: func.func @case_39992(%A: memref<2x6xi32>, %B: memref<1x1x2xi32>) {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %c6 = arith.constant 6 : index
// BEFORE:   %collapse_shape = memref.collapse_shape %A [[0, 1]] : memref<2x6xi32> into memref<12xi32>
// BEFORE:   scf.for %i = %c1 to %c6 step %c1 {
// BEFORE:     %load = vector.load %collapse_shape[%i] : memref<12xi32>, vector<2xi32>
// BEFORE:     vector.transfer_write %load, %B[%c0, %c0, %c0] {in_bounds = [true]} : vector<2xi32>, memref<1x1x2xi32>
// BEFORE:   }
// BEFORE:   return
// BEFORE: }

// AFTER: func.func @case_39992(%A: memref<2x6xi32>, %B: memref<1x1x2xi32>) {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %c6 = arith.constant 6 : index
// AFTER:   scf.for %i = %c1 to %c6 step %c1 {
// AFTER:     %delinearize_index, %delinearize_index_2 = affine.delinearize_index %i into (2, 6) : index, index
// AFTER:     %load = vector.load %A[%delinearize_index, %delinearize_index_2] {nontemporal = false} : memref<2x6xi32>, vector<2xi32>
// AFTER:     vector.transfer_write %load, %B[%c0, %c0, %c0] {in_bounds = [true]} : vector<2xi32>, memref<1x1x2xi32>
// AFTER:   }
// AFTER:   return
// AFTER: }
