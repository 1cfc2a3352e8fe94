// RUN: mlir-opt-22 %s --test-affine-data-copy=for-memref-region
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1] is out of bounds for %alloc (line 4 of @case_57215), seen with shape [1]; affine.store at line 11 of @case_57215 (%i = 0)
// PASS: test-affine-data-copy
// LABEL: test pass
// CAUSE: OutOfBounds
// NEEDS: {for-memref-region}
// FUNCTION: case_57215
// INPUT: %A: memref<2xi32> = [1, 2]
// NATIVE: confirms
// NATIVE-SOURCE: 1 1
// NATIVE-TARGET: 1 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: With `for-memref-region`, the fast buffer fits the load, and a store outside it is redirected too.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 57215
// FORMAT: 1

module {
  func.func @case_57215(%A: memref<2xi32>) {
    affine.for %i = 0 to 1 {
      %load = affine.load %A[0] : memref<2xi32>
      affine.store %load, %A[1] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_57215(%input_0) : (memref<2xi32>) -> ()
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
