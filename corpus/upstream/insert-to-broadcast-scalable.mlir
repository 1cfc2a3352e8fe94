// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [1, 0] of result 0 is 0 in the source and 1 in the target
// WHY: this is with a vscale of 2
// WHY: the source gets result 0 from vector.transfer_write at line 5 of @case_264529; the target gets it from vector.transfer_write at line 4 of @case_264529
// PASS: canonicalize
// PATTERN: (anonymous namespace)::InsertToBroadcast on vector.insert
// EFFECT: other-value
// NEEDS: vector.insert vector.transfer_write
// FUNCTION: case_264529
// INPUT: %v: vector<1xi32> = [1], %A: tensor<2x1xi32> = [[101], [102]]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2 the second row keeps its 0 in the source, and is overwritten in the target.
// ABOUT: An insert into a dimension `[1]` is taken to overwrite all of it.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 264529
// FORMAT: 1

module {
  func.func @case_264529(%v: vector<1xi32>, %A: tensor<2x1xi32>) -> tensor<2x1xi32> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<0> : vector<[1]x1xi32>
    %insert = vector.insert %v, %cst [0] : vector<1xi32> into vector<[1]x1xi32>
    %written = vector.transfer_write %insert, %A[%c0, %c0] {in_bounds = [true, true]} : vector<[1]x1xi32>, tensor<2x1xi32>
    return %written : tensor<2x1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : vector<1xi32>
    %cst_2 = arith.constant dense<[[101], [102]]> : tensor<2x1xi32>
    %call = func.call @case_264529(%cst, %cst_2) : (vector<1xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c1_2 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<2x1xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_264529(%v: vector<1xi32>, %A: tensor<2x1xi32>) -> tensor<2x1xi32> {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %cst = arith.constant dense<0> : vector<[1]x1xi32>
// BEFORE:   %insert = vector.insert %v, %cst [0] : vector<1xi32> into vector<[1]x1xi32>
// BEFORE:   %written = vector.transfer_write %insert, %A[%c0, %c0] {in_bounds = [true, true]} : vector<[1]x1xi32>, tensor<2x1xi32>
// BEFORE:   return %written : tensor<2x1xi32>
// BEFORE: }

// AFTER: func.func @case_264529(%v: vector<1xi32>, %A: tensor<2x1xi32>) -> tensor<2x1xi32> {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %broadcast = vector.broadcast %v : vector<1xi32> to vector<[1]x1xi32>
// AFTER:   %written = vector.transfer_write %broadcast, %A[%c0, %c0] {in_bounds = [true, true]} : vector<[1]x1xi32>, tensor<2x1xi32>
// AFTER:   return %written : tensor<2x1xi32>
// AFTER: }
