// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 101 in the source and 1 in the target
// WHY: the source gets result 0 from scf.forall at line 2 of @case_57560; the target gets it from %A
// PASS: canonicalize
// PATTERN: (anonymous namespace)::ForallOpIterArgsFolder on scf.forall
// EFFECT: other-value
// NEEDS: loop-results scf.forall tensor.parallel_insert_slice
// FUNCTION: case_57560
// INPUT: %A: tensor<1xi32> = [1], %B: tensor<1xi32> = [101]
// NATIVE: confirms
// NATIVE-SOURCE: 101
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An insert of one `shared_outs` argument into another is dropped.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 57560
// FORMAT: 1

module {
  func.func @case_57560(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
    %loop, %loop_2 = scf.forall (%i) in (1) shared_outs(%out = %A, %out_2 = %B) -> (tensor<1xi32>, tensor<1xi32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %out_2 into %out[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
      }
    }
    return %loop : tensor<1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1xi32>
    %cst_2 = arith.constant dense<101> : tensor<1xi32>
    %call = func.call @case_57560(%cst, %cst_2) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      %extract = tensor.extract %call[%i] : tensor<1xi32>
      vector.print %extract : i32
    }
    return
  }
}

// BEFORE: func.func @case_57560(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
// BEFORE:   %loop, %loop_2 = scf.forall (%i) in (1) shared_outs(%out = %A, %out_2 = %B) -> (tensor<1xi32>, tensor<1xi32>) {
// BEFORE:     scf.forall.in_parallel {
// BEFORE:       tensor.parallel_insert_slice %out_2 into %out[%i] [1] [1] : tensor<1xi32> into tensor<1xi32>
// BEFORE:     }
// BEFORE:   }
// BEFORE:   return %loop : tensor<1xi32>
// BEFORE: }

// AFTER: func.func @case_57560(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
// AFTER:   %loop = scf.forall (%i) in (1) shared_outs(%out = %A) -> (tensor<1xi32>) {
// AFTER:   }
// AFTER:   return %loop : tensor<1xi32>
// AFTER: }
