// RUN: mlir-opt-22 %s --loop-invariant-code-motion
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: a slice at offset 1 with size 1 and stride 1 leaves dimension 0, of size 1; memref.subview at line 3 of @case_273855
// PASS: loop-invariant-code-motion
// CAUSE: SliceOutOfBounds
// NEEDS: alias empty-loop
// FUNCTION: case_273855
// INPUT: %A: memref<1x1xi32> = [[1]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// DISPUTED: It is a fault only if an unused view that leaves its source is undefined.
// ABOUT: A `memref.subview` is hoisted although it may be out of bounds.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 273855
// FORMAT: 1

module {
  func.func @case_273855(%A: memref<1x1xi32>) {
    %c1 = arith.constant 1 : index
    scf.for %i = %c1 to %c1 step %c1 {
      %subview = memref.subview %A[%c1, %c1] [1, %c1] [1, 1] : memref<1x1xi32> to memref<?xi32, strided<[1], offset: ?>>
    }
    return
  }
  memref.global "private" @input_0 : memref<1x1xi32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xi32>
    func.call @case_273855(%input_0) : (memref<1x1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x1xi32>
        vector.print %load : i32
      }
    }
    return
  }
}
