// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 0 in the source and 1 in the target
// WHY: the source gets result 0 from scf.forall at line 2 of @case_2247; the target gets it from %A
// PASS: canonicalize
// PATTERN: (anonymous namespace)::ForallOpSingleOrZeroIterationDimsFolder on scf.forall
// EFFECT: other-value
// NEEDS: loop-results scf.forall tensor.parallel_insert_slice
// FUNCTION: case_2247
// INPUT: %A: tensor<1xi32> = [1]
// NATIVE: confirms
// NATIVE-SOURCE: 0 1
// NATIVE-TARGET: 1 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The results of a loop with one iteration come in the order of its inserts.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 2247
// FORMAT: 1

module {
  func.func @case_2247(%A: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
    %loop, %loop_2 = scf.forall (%i) in (1) shared_outs(%out = %A, %out_2 = %A) -> (tensor<1xi32>, tensor<1xi32>) {
      %cst = arith.constant dense<0> : tensor<1xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %out into %out_2[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
        tensor.parallel_insert_slice %cst into %out[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
      }
    }
    return %loop, %loop_2 : tensor<1xi32>, tensor<1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1xi32>
    %call, %call_2 = func.call @case_2247(%cst) : (tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>)
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<1xi32>
      vector.print %extract : i32
    }
    %c0_2 = arith.constant 0 : index
    %c1_3 = arith.constant 1 : index
    %c1_4 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_4 step %c1_3 {
      %extract_2 = tensor.extract %call_2[%i] : tensor<1xi32>
      vector.print %extract_2 : i32
    }
    return
  }
}

// BEFORE: func.func @case_2247(%A: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
// BEFORE:   %cst = arith.constant dense<0> : tensor<1xi32>
// BEFORE:   %loop, %loop_2 = scf.forall (%i) in (1) shared_outs(%out = %A, %out_2 = %A) -> (tensor<1xi32>, tensor<1xi32>) {
// BEFORE:     scf.forall.in_parallel {
// BEFORE:       tensor.parallel_insert_slice %out into %out_2[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
// BEFORE:       tensor.parallel_insert_slice %cst into %out[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
// BEFORE:     }
// BEFORE:   }
// BEFORE:   return %loop, %loop_2 : tensor<1xi32>, tensor<1xi32>
// BEFORE: }

// AFTER: func.func @case_2247(%A: tensor<1xi32>) -> (tensor<1xi32>, tensor<1xi32>) {
// AFTER:   %cst = arith.constant dense<0> : tensor<1xi32>
// AFTER:   return %A, %cst : tensor<1xi32>, tensor<1xi32>
// AFTER: }
