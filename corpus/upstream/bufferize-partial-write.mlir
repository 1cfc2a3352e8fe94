// RUN: mlir-opt-22 %s --one-shot-bufferize
// VERDICT: new-ub
// DETAIL: element [0, 0, 1, 0] of result 0 is 0 in the source and uninitialised in the target
// WHY: the source gets result 0 from vector.transfer_write at line 5 of @case_38964; the target gets it from bufferization.to_tensor at line 7 of @case_38964
// PASS: one-shot-bufferize
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: vector.transfer_write
// FUNCTION: case_38964
// NATIVE: cannot-run
// NATIVE-SOURCE: 0 0 0 0 0 0 0 0
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target writes 2 of the 8 elements of a new buffer, and returns all of them.
// ABOUT: A write that covers the last dimension is taken to overwrite the whole tensor.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 38964
// FORMAT: 1

module {
  func.func @case_38964() -> tensor<2x1x2x2xi32> {
    %cst = arith.constant dense<0> : vector<2xi32>
    %c0 = arith.constant 0 : index
    %cst_2 = arith.constant dense<0> : tensor<2x1x2x2xi32>
    %written = vector.transfer_write %cst, %cst_2[%c0, %c0, %c0, %c0] : vector<2xi32>, tensor<2x1x2x2xi32>
    return %written : tensor<2x1x2x2xi32>
  }
  func.func @main() {
    %call = func.call @case_38964() : () -> tensor<2x1x2x2xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c1_2 = arith.constant 1 : index
    %c2_2 = arith.constant 2 : index
    %c2_3 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c1_2 step %c1 {
        scf.for %k = %c0 to %c2_2 step %c1 {
          scf.for %l = %c0 to %c2_3 step %c1 {
            %extract = tensor.extract %call[%i, %j, %k, %l] : tensor<2x1x2x2xi32>
            vector.print %extract : i32
          }
        }
      }
    }
    return
  }
}
