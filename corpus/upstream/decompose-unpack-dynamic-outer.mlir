// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 0 with size 2 and stride 1 leaves dimension 0, of size 1; tensor.extract_slice at line 14 of @case_38285
// PASS: transform.apply_patterns.linalg.decompose_pack_unpack
// PATTERN: mlir::linalg::DecomposeOuterUnitDimsUnPackOpPattern on linalg.unpack
// CAUSE: SliceOutOfBounds
// NEEDS: linalg.pack linalg.unpack tensor.empty
// FUNCTION: case_38285
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target takes two rows of a slice that has one.
// ABOUT: A dynamic outer dimension is taken to be 1.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 38285
// FORMAT: 1

module {
  func.func @case_38285() -> tensor<1x?x?xi32> {
    %c2 = arith.constant 2 : index
    %c1 = arith.constant 1 : index
    %cst = arith.constant dense<0> : tensor<1x1xi32>
    %empty = tensor.empty(%c1, %c2) : tensor<?x1x?x1xi32>
    %c0_i32 = arith.constant 0 : i32
    %pack = linalg.pack %cst padding_value(%c0_i32 : i32) inner_dims_pos = [0, 1] inner_tiles = [%c2, 1] into %empty : tensor<1x1xi32> -> tensor<?x1x?x1xi32>
    %empty_2 = tensor.empty(%c2, %c1) : tensor<1x?x?xi32>
    %unpack = linalg.unpack %pack outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [1] into %empty_2 : tensor<?x1x?x1xi32> -> tensor<1x?x?xi32>
    return %unpack : tensor<1x?x?xi32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_38285"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.linalg.decompose_pack_unpack"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.linalg.decompose_pack_unpack
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %call = func.call @case_38285() : () -> tensor<1x?x?xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    %dim = tensor.dim %call, %c1_3 : tensor<1x?x?xi32>
    %c2 = arith.constant 2 : index
    %dim_2 = tensor.dim %call, %c2 : tensor<1x?x?xi32>
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %dim step %c1 {
        scf.for %k = %c0 to %dim_2 step %c1 {
          %extract = tensor.extract %call[%i, %j, %k] : tensor<1x?x?xi32>
          vector.print %extract : i32
        }
      }
    }
    return
  }
}

// BEFORE: func.func @case_38285() -> tensor<1x?x?xi32> {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c2 = arith.constant 2 : index
// BEFORE:   %c1 = arith.constant 1 : index
// BEFORE:   %cst = arith.constant dense<0> : tensor<1x1xi32>
// BEFORE:   %empty = tensor.empty(%c1, %c2) : tensor<?x1x?x1xi32>
// BEFORE:   %pack = linalg.pack %cst padding_value(%c0_i32 : i32) inner_dims_pos = [0, 1] inner_tiles = [%c2, 1] into %empty : tensor<1x1xi32> -> tensor<?x1x?x1xi32>
// BEFORE:   %empty_2 = tensor.empty(%c2, %c1) : tensor<1x?x?xi32>
// BEFORE:   %unpack = linalg.unpack %pack outer_dims_perm = [2, 0, 1] inner_dims_pos = [2] inner_tiles = [1] into %empty_2 : tensor<?x1x?x1xi32> -> tensor<1x?x?xi32>
// BEFORE:   return %unpack : tensor<1x?x?xi32>
// BEFORE: }

// AFTER: func.func @case_38285() -> tensor<1x?x?xi32> {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c2 = arith.constant 2 : index
// AFTER:   %c1 = arith.constant 1 : index
// AFTER:   %cst = arith.constant dense<0> : tensor<1x1xi32>
// AFTER:   %empty = tensor.empty(%c1, %c2) : tensor<?x1x?x1xi32>
// AFTER:   %pack = linalg.pack %cst padding_value(%c0_i32 : i32) inner_dims_pos = [0, 1] inner_tiles = [%c2, 1] into %empty : tensor<1x1xi32> -> tensor<?x1x?x1xi32>
// AFTER:   %empty_2 = tensor.empty(%c2, %c1) : tensor<1x?x?xi32>
// AFTER:   %dim = tensor.dim %pack, %c0 : tensor<?x1x?x1xi32>
// AFTER:   %slice = tensor.extract_slice %pack[0, 0, 0, 0] [%dim, 1, 1, 1] [1, 1, 1, 1] : tensor<?x1x?x1xi32> to tensor<?x1xi32>
// AFTER:   %dim_2 = tensor.dim %empty_2, %c1 : tensor<1x?x?xi32>
// AFTER:   %dim_3 = tensor.dim %empty_2, %c2 : tensor<1x?x?xi32>
// AFTER:   %slice_2 = tensor.extract_slice %slice[0, 0] [%dim_2, %dim_3] [1, 1] : tensor<?x1xi32> to tensor<?x?xi32>
// AFTER:   %insert_slice = tensor.insert_slice %slice_2 into %empty_2[0, 0, 0] [1, %dim_2, %dim_3] [1, 1, 1] : tensor<?x?xi32> into tensor<1x?x?xi32>
// AFTER:   return %insert_slice : tensor<1x?x?xi32>
// AFTER: }
