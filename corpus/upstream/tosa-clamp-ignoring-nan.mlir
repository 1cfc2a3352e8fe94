// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [] of result 0 is 2 in the source and 7 in the target
// WHY: the source gets result 0 from tosa.argmax at line 3 of @case_15350; the target gets it from tosa.argmax at line 2 of @case_15350
// PASS: canonicalize
// PATTERN: ClampIsNoOp on tosa.clamp
// EFFECT: other-value
// NEEDS: tosa.argmax tosa.clamp
// FUNCTION: case_15350
// INPUT: %A: tensor<8xf32> = [4.0, 1.0, 15.0, 3.0, 8.0, 1.0, -9.0, NaN]
// NATIVE: confirms
// NATIVE-SOURCE: 2
// NATIVE-TARGET: 7
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A clamp to the infinities is dropped, although it replaces NaN.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 15350
// FORMAT: 1

module {
  func.func @case_15350(%A: tensor<8xf32>) -> tensor<i32> {
    %clamp = tosa.clamp %A {max_val = 0x7F800000 : f32, min_val = 0xFF800000 : f32, nan_mode = IGNORE} : (tensor<8xf32>) -> tensor<8xf32>
    %argmax = tosa.argmax %clamp {axis = 0 : i32} : (tensor<8xf32>) -> tensor<i32>
    return %argmax : tensor<i32>
  }
  func.func @main() {
    %cst = arith.constant dense<[4.0, 1.0, 15.0, 3.0, 8.0, 1.0, -9.0, 0x7FC00000]> : tensor<8xf32>
    %call = func.call @case_15350(%cst) : (tensor<8xf32>) -> tensor<i32>
    %extract = tensor.extract %call[] : tensor<i32>
    vector.print %extract : i32
    return
  }
}

// BEFORE: func.func @case_15350(%A: tensor<8xf32>) -> tensor<i32> {
// BEFORE:   %clamp = tosa.clamp %A {max_val = 0x7F800000 : f32, min_val = 0xFF800000 : f32, nan_mode = IGNORE} : (tensor<8xf32>) -> tensor<8xf32>
// BEFORE:   %argmax = tosa.argmax %clamp {axis = 0 : i32} : (tensor<8xf32>) -> tensor<i32>
// BEFORE:   return %argmax : tensor<i32>
// BEFORE: }

// AFTER: func.func @case_15350(%A: tensor<8xf32>) -> tensor<i32> {
// AFTER:   %argmax = tosa.argmax %A {axis = 0 : i32} : (tensor<8xf32>) -> tensor<i32>
// AFTER:   return %argmax : tensor<i32>
// AFTER: }
