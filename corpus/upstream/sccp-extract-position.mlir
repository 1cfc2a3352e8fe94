// RUN: mlir-opt-22 %s --sccp
// VERDICT: wrong-result
// DETAIL: %A[1] is -1 in the source and 0 in the target
// WHY: the source last writes %A[1] with memref.store at line 13 of @case_89123; the target last writes it with memref.store at line 12 of @case_89123
// PASS: sccp
// EFFECT: other-value
// NEEDS: scf.while vector.extract
// FUNCTION: case_89123
// INPUT: %A: memref<2xi32> = [1, 2]
// NATIVE: confirms
// NATIVE-SOURCE: 1 -1
// NATIVE-TARGET: 1 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A fold in place fixes the position of `vector.extract` while it only seems constant.
// IN: 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 89123
// FORMAT: 1

module {
  func.func @case_89123(%A: memref<2xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c-1 = arith.constant -1 : index
    %c1 = arith.constant 1 : index
    %loop, %loop_2, %loop_3, %loop_4, %loop_5 = scf.while (%acc = %c-1, %acc_2 = %c-1, %acc_3 = %c0_i32) : (index, index, i32) -> (index, index, i32, index, index) {
      %cmpi = arith.cmpi slt, %acc, %c1 : index
      scf.condition(%cmpi) %acc, %c-1, %c0_i32, %c-1, %c-1 : index, index, i32, index, index
    } do {
    ^bb0(%acc_4: index, %acc_5: index, %acc_6: i32, %acc_7: index, %acc_8: index):
      %cst = arith.constant dense<[[0, 0], [-1, -2]]> : vector<2x2xi32>
      %extract = vector.extract %cst[1, %acc_4] : i32 from vector<2x2xi32>
      %addi = arith.addi %acc_4, %c1 : index
      memref.store %extract, %A[%c1] : memref<2xi32>
      scf.yield %addi, %c-1, %c0_i32 : index, index, i32
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_89123(%input_0) : (memref<2xi32>) -> ()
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
