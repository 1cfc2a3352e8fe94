// RUN: mlir-opt-22 %s --affine-loop-coalescing
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: an affine divisor or basis of -1 is not positive; affine.delinearize_index at %arg2 = 0
// PASS: affine-loop-coalescing
// CAUSE: NonPositiveDivisor
// NEEDS: symbolic-bound
// FUNCTION: case_1021
// INPUT: (0, [ of 101])
// NATIVE: confirms
// NATIVE-SOURCE: 101
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Trip counts are not clamped at zero, and two negative ones have a positive product.
// IN: 19, 22
// KNOWN: set, #223231
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 1021
// FORMAT: 1

module {
  func.func @case_1021(%arg0: index, %arg1: memref<index>) {
    %c1 = arith.constant 1 : index
    scf.for %arg2 = %c1 to %arg0 step %c1 {
      scf.for %arg3 = %c1 to %arg0 step %c1 {
        memref.store %c1, %arg1[] : memref<index>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<index> = dense<101>
  func.func @main() {
    %c0 = arith.constant 0 : index
    %0 = memref.get_global @input_0 : memref<index>
    func.call @case_1021(%c0, %0) : (index, memref<index>) -> ()
    %1 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = memref.load %0[] : memref<index>
    vector.print %2 : index
    return
  }
}
