// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 0 in the source and 1 in the target
// WHY: its last write is memref.store in the source, and memref.store in the target
// WHY: the target's memref.store writes 1 to %arg0[0], where the source writes 0
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: branch scf.while
// FUNCTION: case_88
// INPUT: ([1 of 1])
// PATTERN: (anonymous namespace)::WhileMoveIfDown on scf.while
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The second copy of a forwarded `scf.if` result gets the `else` value.
// IN: 22
// KNOWN: set, #219456
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 88
// FORMAT: 1

module {
  func.func @case_88(%arg0: memref<1xindex>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0, %1, %2, %3, %4 = scf.while (%arg1 = %c0, %arg2 = %c0, %arg3 = %c0) : (index, index, index) -> (index, index, index, index, index) {
      %5 = arith.cmpi sgt, %c1, %arg1 : index
      %6 = scf.if %5 -> (index) {
        scf.yield %c0 : index
      } else {
        scf.yield %c1 : index
      }
      scf.condition(%5) %c0, %c0, %6, %6, %c0 : index, index, index, index, index
    } do {
    ^bb0(%arg4: index, %arg5: index, %arg6: index, %arg7: index, %arg8: index):
      memref.store %arg7, %arg0[%c0] : memref<1xindex>
      scf.yield %c1, %c0, %c0 : index, index, index
    }
    return
  }
  memref.global "private" @input_0 : memref<1xindex> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xindex>
    func.call @case_88(%0) : (memref<1xindex>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xindex>
      vector.print %2 : index
    }
    return
  }
}
