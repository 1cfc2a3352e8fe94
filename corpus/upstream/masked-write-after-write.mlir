// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 1 in the source and 101 in the target
// WHY: the source gets result 0 from vector.mask at line 5 of @case_3230; the target gets it from vector.mask at line 4 of @case_3230
// PASS: canonicalize
// PATTERN: (anonymous namespace)::FoldWaw on vector.transfer_write
// EFFECT: other-value
// NEEDS: vector.mask vector.transfer_write
// FUNCTION: case_3230
// INPUT: %v: vector<1xi32> = [1], %A: tensor<1x1xi32> = [[101]]
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: -866578376
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A write is dropped as overwritten by one inside `vector.mask`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 31, case 3230
// FORMAT: 1

module {
  func.func @case_3230(%v: vector<1xi32>, %A: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %c0 = arith.constant 0 : index
    %written = vector.transfer_write %v, %A[%c0, %c0] {in_bounds = [true]} : vector<1xi32>, tensor<1x1xi32>
    %cst = arith.constant dense<false> : vector<1xi1>
    %mask = vector.mask %cst {
      %written_2 = vector.transfer_write %v, %written[%c0, %c0] {in_bounds = [true]} : vector<1xi32>, tensor<1x1xi32>
      vector.yield %written_2 : tensor<1x1xi32>
    } : vector<1xi1> -> (tensor<1x1xi32>)
    return %mask : tensor<1x1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : vector<1xi32>
    %cst_2 = arith.constant dense<101> : tensor<1x1xi32>
    %call = func.call @case_3230(%cst, %cst_2) : (vector<1xi32>, tensor<1x1xi32>) -> tensor<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<1x1xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_3230(%v: vector<1xi32>, %A: tensor<1x1xi32>) -> tensor<1x1xi32> {
// BEFORE:   %cst = arith.constant dense<false> : vector<1xi1>
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %written = vector.transfer_write %v, %A[%c0, %c0] {in_bounds = [true]} : vector<1xi32>, tensor<1x1xi32>
// BEFORE:   %mask = vector.mask %cst {
// BEFORE:     %written_2 = vector.transfer_write %v, %written[%c0, %c0] {in_bounds = [true]} : vector<1xi32>, tensor<1x1xi32>
// BEFORE:     vector.yield %written_2 : tensor<1x1xi32>
// BEFORE:   } : vector<1xi1> -> (tensor<1x1xi32>)
// BEFORE:   return %mask : tensor<1x1xi32>
// BEFORE: }

// AFTER: func.func @case_3230(%v: vector<1xi32>, %A: tensor<1x1xi32>) -> tensor<1x1xi32> {
// AFTER:   %cst = arith.constant dense<false> : vector<1xi1>
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %mask = vector.mask %cst {
// AFTER:     %written = vector.transfer_write %v, %A[%c0, %c0] {in_bounds = [true]} : vector<1xi32>, tensor<1x1xi32>
// AFTER:     vector.yield %written : tensor<1x1xi32>
// AFTER:   } : vector<1xi1> -> (tensor<1x1xi32>)
// AFTER:   return %mask : tensor<1x1xi32>
// AFTER: }
