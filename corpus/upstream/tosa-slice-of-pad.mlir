// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 0 with size 4 and stride 1 leaves dimension 0, of size 2; tosa.slice at line 11 of @case_20947
// PASS: canonicalize
// PATTERN: PadSliceOptimization on tosa.slice
// CAUSE: SliceOutOfBounds
// NEEDS: tosa.const_shape tosa.pad tosa.slice
// FUNCTION: case_20947
// NATIVE: shows-nothing
// NATIVE-SOURCE: 0 0 0 0
// NATIVE-TARGET: 0 0 0 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The padded tensor has 2 rows in the target, where 4 are sliced.
// ABOUT: A slice of size -1 is taken for a number, and the padding behind it is dropped.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 32, case 20947
// FORMAT: 1

module {
  func.func @case_20947() -> tensor<4x?xi32> {
    %cst = arith.constant dense<0> : tensor<1x3xi32>
    %cst_2 = arith.constant dense<0> : tensor<1xi32>
    %const_shape = tosa.const_shape {values = dense<[1, 2, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %pad = tosa.pad %cst, %const_shape, %cst_2 : (tensor<1x3xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<?x?xi32>
    %const_shape_2 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %const_shape_3 = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %slice = tosa.slice %pad, %const_shape_2, %const_shape_3 : (tensor<?x?xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi32>
    %const_shape_4 = tosa.const_shape {values = dense<[0, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %const_shape_5 = tosa.const_shape {values = dense<[4, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %slice_2 = tosa.slice %slice, %const_shape_4, %const_shape_5 : (tensor<?x?xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x?xi32>
    return %slice_2 : tensor<4x?xi32>
  }
  func.func @main() {
    %call = func.call @case_20947() : () -> tensor<4x?xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c1_2 = arith.constant 1 : index
    %dim = tensor.dim %call, %c1_2 : tensor<4x?xi32>
    scf.for %i = %c0 to %c4 step %c1 {
      scf.for %j = %c0 to %dim step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<4x?xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_20947() -> tensor<4x?xi32> {
// BEFORE:   %const_shape = tosa.const_shape {values = dense<[4, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
// BEFORE:   %const_shape_2 = tosa.const_shape {values = dense<[0, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
// BEFORE:   %const_shape_3 = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
// BEFORE:   %const_shape_4 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
// BEFORE:   %cst = arith.constant dense<0> : tensor<1x3xi32>
// BEFORE:   %cst_2 = arith.constant dense<0> : tensor<1xi32>
// BEFORE:   %const_shape_5 = tosa.const_shape {values = dense<[1, 2, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
// BEFORE:   %pad = tosa.pad %cst, %const_shape_5, %cst_2 : (tensor<1x3xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<?x?xi32>
// BEFORE:   %slice = tosa.slice %pad, %const_shape_4, %const_shape_3 : (tensor<?x?xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi32>
// BEFORE:   %slice_2 = tosa.slice %slice, %const_shape_2, %const_shape : (tensor<?x?xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x?xi32>
// BEFORE:   return %slice_2 : tensor<4x?xi32>
// BEFORE: }

// AFTER: func.func @case_20947() -> tensor<4x?xi32> {
// AFTER:   %const_shape = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
// AFTER:   %const_shape_2 = tosa.const_shape {values = dense<[4, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
// AFTER:   %const_shape_3 = tosa.const_shape {values = dense<[0, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
// AFTER:   %const_shape_4 = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
// AFTER:   %cst = arith.constant dense<0> : tensor<1x3xi32>
// AFTER:   %cst_2 = arith.constant dense<0> : tensor<1xi32>
// AFTER:   %const_shape_5 = tosa.const_shape {values = dense<[1, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
// AFTER:   %pad = tosa.pad %cst, %const_shape_5, %cst_2 : (tensor<1x3xi32>, !tosa.shape<4>, tensor<1xi32>) -> tensor<2x4xi32>
// AFTER:   %slice = tosa.slice %pad, %const_shape, %const_shape_4 : (tensor<2x4xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xi32>
// AFTER:   %slice_2 = tosa.slice %slice, %const_shape_3, %const_shape_2 : (tensor<?x?xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<4x?xi32>
// AFTER:   return %slice_2 : tensor<4x?xi32>
// AFTER: }
