// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 101 in the source and 1 in the target
// WHY: the source gets result 0 from vector.transfer_write at line 6 of @case_32754; the target gets it from %A
// PASS: canonicalize
// FOLDER: vector.transfer_write
// EFFECT: other-value
// NEEDS: vector.transfer_read vector.transfer_write
// FUNCTION: case_32754
// INPUT: %A: tensor<1xi32> = [1], %B: tensor<1xi32> = [101]
// NATIVE: source-differs
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The only lane is masked off, so the destination must stay as it is.
// ABOUT: A write of what was read becomes the source tensor, although a mask turns it off.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 32754
// FORMAT: 1

module {
  func.func @case_32754(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<false> : vector<1xi1>
    %read = vector.transfer_read %A[%c0], %c0_i32 {in_bounds = [true]} : tensor<1xi32>, vector<1xi32>
    %written = vector.transfer_write %read, %B[%c0], %cst {in_bounds = [true]} : vector<1xi32>, tensor<1xi32>
    return %written : tensor<1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1xi32>
    %cst_2 = arith.constant dense<101> : tensor<1xi32>
    %call = func.call @case_32754(%cst, %cst_2) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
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

// BEFORE: func.func @case_32754(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %cst = arith.constant dense<false> : vector<1xi1>
// BEFORE:   %read = vector.transfer_read %A[%c0], %c0_i32 {in_bounds = [true]} : tensor<1xi32>, vector<1xi32>
// BEFORE:   %written = vector.transfer_write %read, %B[%c0], %cst {in_bounds = [true]} : vector<1xi32>, tensor<1xi32>
// BEFORE:   return %written : tensor<1xi32>
// BEFORE: }

// AFTER: func.func @case_32754(%A: tensor<1xi32>, %B: tensor<1xi32>) -> tensor<1xi32> {
// AFTER:   return %A : tensor<1xi32>
// AFTER: }
