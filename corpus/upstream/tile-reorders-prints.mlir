// RUN: mlir-opt-22 %s --affine-loop-tile=tile-size=2
// VERDICT: wrong-result
// DETAIL: printed line 3 is 3 in the source and 1 in the target
// WHY: the target prints the same in another order
// PASS: affine-loop-tile
// EFFECT: reversed-dependence
// NEEDS: call-or-print
// FUNCTION: case_23
// INPUT: ([3])
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 3 1 2 3 1 2 3
// NATIVE-TARGET: 1 2 1 2 3 3 1 2 3
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The legality check does not see prints or calls.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 23
// FORMAT: 1

module {
  func.func @case_23(%arg0: memref<3xi32>) {
    affine.for %arg1 = 0 to 2 {
      affine.for %arg2 = 0 to 3 {
        %0 = affine.load %arg0[%arg2] : memref<3xi32>
        vector.print %0 : i32
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<3xi32> = dense<[1, 2, 3]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<3xi32>
    func.call @case_23(%0) : (memref<3xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      %1 = memref.load %0[%arg0] : memref<3xi32>
      vector.print %1 : i32
    }
    return
  }
}
