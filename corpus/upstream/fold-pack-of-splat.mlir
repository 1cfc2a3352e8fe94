// RUN: mlir-opt-22 %s --convert-linalg-to-parallel-loops
// VERDICT: wrong-result
// DETAIL: element [0, 0, 1] of result 0 is 0 in the source and -3 in the target
// WHY: the source gets result 0 from linalg.pack at line 6 of @case_204753; the target gets it from arith.constant at line 2 of @case_204753
// PASS: convert-linalg-to-parallel-loops
// FOLDER: linalg.pack
// EFFECT: other-value
// NEEDS: linalg.pack
// FUNCTION: case_204753
// INPUT: %x: i32 = 0
// NATIVE: source-differs
// NATIVE-SOURCE: -3 -3 -3 -3 -3 -3 -3 -3
// NATIVE-TARGET: -3 -3 -3 -3 -3 -3 -3 -3
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The padding value is 0, and the target has -3 there.
// ABOUT: A pack of a splat becomes that splat, also where it pads with another value.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 204753
// FORMAT: 1

module {
  func.func @case_204753(%x: i32) -> tensor<1x4x2xi32> {
    %cst = arith.constant dense<-3> : tensor<1xi32>
    %cst_2 = arith.constant dense<0> : tensor<1x8xi32>
    %pack = linalg.pack %cst padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [8] into %cst_2 : tensor<1xi32> -> tensor<1x8xi32>
    %cst_3 = arith.constant dense<0> : tensor<1x4x2xi32>
    %pack_2 = linalg.pack %pack inner_dims_pos = [1] inner_tiles = [2] into %cst_3 : tensor<1x8xi32> -> tensor<1x4x2xi32>
    return %pack_2 : tensor<1x4x2xi32>
  }
  func.func @main() {
    %c0_i32 = arith.constant 0 : i32
    %call = func.call @case_204753(%c0_i32) : (i32) -> tensor<1x4x2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c4 step %c1 {
        scf.for %k = %c0 to %c2 step %c1 {
          %extract = tensor.extract %call[%i, %j, %k] : tensor<1x4x2xi32>
          vector.print %extract : i32
        }
      }
    }
    return
  }
}

// BEFORE: func.func @case_204753(%x: i32) -> tensor<1x4x2xi32> {
// BEFORE:   %cst = arith.constant dense<0> : tensor<1x4x2xi32>
// BEFORE:   %cst_2 = arith.constant dense<-3> : tensor<1xi32>
// BEFORE:   %cst_3 = arith.constant dense<0> : tensor<1x8xi32>
// BEFORE:   %pack = linalg.pack %cst_2 padding_value(%x : i32) inner_dims_pos = [0] inner_tiles = [8] into %cst_3 : tensor<1xi32> -> tensor<1x8xi32>
// BEFORE:   %pack_2 = linalg.pack %pack inner_dims_pos = [1] inner_tiles = [2] into %cst : tensor<1x8xi32> -> tensor<1x4x2xi32>
// BEFORE:   return %pack_2 : tensor<1x4x2xi32>
// BEFORE: }

// AFTER: func.func @case_204753(%x: i32) -> tensor<1x4x2xi32> {
// AFTER:   %cst = arith.constant dense<0> : tensor<1x4x2xi32>
// AFTER:   %cst_2 = arith.constant dense<-3> : tensor<1x8xi32>
// AFTER:   %pack = linalg.pack %cst_2 inner_dims_pos = [1] inner_tiles = [2] into %cst : tensor<1x8xi32> -> tensor<1x4x2xi32>
// AFTER:   return %pack : tensor<1x4x2xi32>
// AFTER: }
