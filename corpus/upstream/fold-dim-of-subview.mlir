// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 0 with size 2 and stride 1 leaves dimension 1, of size 1; memref.subview at line 8 of @case_60615
// PASS: canonicalize
// FOLDER: memref.dim
// CAUSE: SliceOutOfBounds
// NEEDS: alias memref.copy memref.dim
// FUNCTION: case_60615
// INPUT: %A: memref<1x?xi32> = [[1, 2]], %B: memref<1xi32> = [101]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1 2 1
// NATIVE-TARGET: 1 2 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The dimension has size 1, and the fold gives 2, which takes the next view out of bounds.
// ABOUT: The size of a rank-reducing view is taken from the wrong one of its dynamic sizes.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 32, case 60615
// FORMAT: 1

module {
  func.func @case_60615(%A: memref<1x?xi32>, %B: memref<1xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %dim = memref.dim %A, %c1_2 : memref<1x?xi32>
    %expand_shape = memref.expand_shape %A [[0, 1, 2], [3]] output_shape [1, 1, 1, %dim] : memref<1x?xi32> into memref<1x1x1x?xi32>
    %c3 = arith.constant 3 : index
    %dim_2 = memref.dim %expand_shape, %c3 : memref<1x1x1x?xi32>
    %subview = memref.subview %expand_shape[0, %c0, 0, 0] [1, %c1, 1, %dim_2] [1, 1, 1, 1] : memref<1x1x1x?xi32> to memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>>
    %dim_3 = memref.dim %subview, %c1_2 : memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>>
    %subview_2 = memref.subview %subview[%c0, 0, %c0] [1, %dim_3, 1] [1, 1, 1] : memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
    memref.copy %subview_2, %B : memref<?xi32, strided<[?], offset: ?>> to memref<1xi32>
    return
  }
  memref.global "private" @input_0 : memref<1x2xi32> = dense<[[1, 2]]>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x2xi32>
    %cast = memref.cast %input_0 : memref<1x2xi32> to memref<1x?xi32>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    func.call @case_60615(%cast, %input_1) : (memref<1x?xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    %dim = memref.dim %cast, %c1_3 : memref<1x?xi32>
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %dim step %c1 {
        %load = memref.load %cast[%i, %j] : memref<1x?xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_4 = arith.constant 1 : index
    %c1_5 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_5 step %c1_4 {
      %load_2 = memref.load %input_1[%i] : memref<1xi32>
      vector.print %load_2 : i32
    }
    return
  }
}

// BEFORE: func.func @case_60615(%A: memref<1x?xi32>, %B: memref<1xi32>) {
// BEFORE:   %c3 = arith.constant 3 : index
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %dim = memref.dim %A, %c1 : memref<1x?xi32>
// BEFORE:   %expand_shape = memref.expand_shape %A [[0, 1, 2], [3]] output_shape [1, 1, 1, %dim] : memref<1x?xi32> into memref<1x1x1x?xi32>
// BEFORE:   %dim_2 = memref.dim %expand_shape, %c3 : memref<1x1x1x?xi32>
// BEFORE:   %subview = memref.subview %expand_shape[0, %c0, 0, 0] [1, %c1, 1, %dim_2] [1, 1, 1, 1] : memref<1x1x1x?xi32> to memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>>
// BEFORE:   %dim_3 = memref.dim %subview, %c1 : memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>>
// BEFORE:   %subview_2 = memref.subview %subview[%c0, 0, %c0] [1, %dim_3, 1] [1, 1, 1] : memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
// BEFORE:   memref.copy %subview_2, %B : memref<?xi32, strided<[?], offset: ?>> to memref<1xi32>
// BEFORE:   return
// BEFORE: }

// AFTER: func.func @case_60615(%A: memref<1x?xi32>, %B: memref<1xi32>) {
// AFTER:   %c3 = arith.constant 3 : index
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %dim = memref.dim %A, %c1 : memref<1x?xi32>
// AFTER:   %expand_shape = memref.expand_shape %A [[0, 1, 2], [3]] output_shape [1, 1, 1, %dim] : memref<1x?xi32> into memref<1x1x1x?xi32>
// AFTER:   %dim_2 = memref.dim %expand_shape, %c3 : memref<1x1x1x?xi32>
// AFTER:   %subview = memref.subview %expand_shape[0, %c0, 0, 0] [1, %c1, 1, %dim_2] [1, 1, 1, 1] : memref<1x1x1x?xi32> to memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>>
// AFTER:   %subview_2 = memref.subview %subview[%c0, 0, %c0] [1, %dim_2, 1] [1, 1, 1] : memref<1x?x?xi32, strided<[?, ?, 1], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
// AFTER:   memref.copy %subview_2, %B : memref<?xi32, strided<[?], offset: ?>> to memref<1xi32>
// AFTER:   return
// AFTER: }
