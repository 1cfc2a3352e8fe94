// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [1] of result 0 is 2147483600.0 in the source and -2147483600.0 in the target
// WHY: the source gets result 0 from linalg.copy at line 5 of @case_79051; the target gets it from linalg.copy at line 3 of @case_79051
// PASS: canonicalize
// PATTERN: (anonymous namespace)::FoldFillWithCopy on linalg.copy
// EFFECT: other-value
// NEEDS: arith.uitofp linalg.copy linalg.fill
// FUNCTION: case_79051
// INPUT: %A: tensor<2xi32> = [2147483647, -2147483648]
// NATIVE: confirms
// NATIVE-SOURCE: 1325400064 1325400064
// NATIVE-TARGET: 1325400064 -822083584
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The new `linalg.copy` loses `cast_unsigned`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 79051
// FORMAT: 1

module {
  func.func @case_79051(%A: tensor<2xi32>) -> tensor<2xf32> {
    %cst = arith.constant 0.0 : f32
    %cst_2 = arith.constant dense<0.0> : tensor<2xf32>
    %fill = linalg.fill ins(%cst : f32) outs(%cst_2 : tensor<2xf32>) -> tensor<2xf32>
    %copy = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%A : tensor<2xi32>) outs(%fill : tensor<2xf32>) -> tensor<2xf32>
    return %copy : tensor<2xf32>
  }
  func.func @main() {
    %cst = arith.constant dense<[2147483647, -2147483648]> : tensor<2xi32>
    %call = func.call @case_79051(%cst) : (tensor<2xi32>) -> tensor<2xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<2xf32>
      %c-1_i32 = arith.constant -1 : i32
      %cmpf = arith.cmpf uno, %extract, %extract : f32
      %bitcast = arith.bitcast %extract : f32 to i32
      %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
      vector.print %select : i32
    }
    return
  }
}

// BEFORE: func.func @case_79051(%A: tensor<2xi32>) -> tensor<2xf32> {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %cst_2 = arith.constant dense<0.0> : tensor<2xf32>
// BEFORE:   %fill = linalg.fill ins(%cst : f32) outs(%cst_2 : tensor<2xf32>) -> tensor<2xf32>
// BEFORE:   %copy = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%A : tensor<2xi32>) outs(%fill : tensor<2xf32>) -> tensor<2xf32>
// BEFORE:   return %copy : tensor<2xf32>
// BEFORE: }

// AFTER: func.func @case_79051(%A: tensor<2xi32>) -> tensor<2xf32> {
// AFTER:   %cst = arith.constant dense<0.0> : tensor<2xf32>
// AFTER:   %copy = linalg.copy ins(%A : tensor<2xi32>) outs(%cst : tensor<2xf32>) -> tensor<2xf32>
// AFTER:   return %copy : tensor<2xf32>
// AFTER: }
