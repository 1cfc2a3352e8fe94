// RUN: mlir-opt-22 %s --sccp
// VERDICT: wrong-result
// DETAIL: %A[1] is 0 in the source and 1 in the target
// WHY: the source last writes %A[1] with memref.store at line 10 of @case_132262 (%i = 2); the target last writes it with memref.store at line 9 of @case_132262 (%i = 2)
// WHY: both sides write %A[1] equally often, but not the same values
// PASS: sccp
// EFFECT: other-value
// NEEDS: iter_args tensor.extract tensor.insert
// FUNCTION: case_132262
// INPUT: %A: memref<2xi32> = [1, 2]
// NATIVE: confirms
// NATIVE-SOURCE: 1 0
// NATIVE-TARGET: 1 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A fold gives another value than an operand, and its later changes are not followed.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 132262
// FORMAT: 1

module {
  func.func @case_132262(%A: memref<2xi32>) {
    %c3 = arith.constant 3 : index
    %c1_i32 = arith.constant 1 : i32
    %c1 = arith.constant 1 : index
    %loop = scf.for %i = %c1 to %c3 step %c1 iter_args(%acc = %c1_i32) -> (i32) {
      %cst = arith.constant dense<0> : tensor<i32>
      %insert = tensor.insert %acc into %cst[] : tensor<i32>
      %c0_i32 = arith.constant 0 : i32
      %extract = tensor.extract %insert[] : tensor<i32>
      memref.store %extract, %A[%c1] : memref<2xi32>
      scf.yield %c0_i32 : i32
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_132262(%input_0) : (memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %load = memref.load %input_0[%i] : memref<2xi32>
      vector.print %load : i32
    }
    return
  }
}
