// RUN: mlir-opt-22 %s --loop-invariant-code-motion
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: an affine divisor or basis of 0 is not positive; affine.min at line 4 of @case_512358
// PASS: loop-invariant-code-motion
// CAUSE: NonPositiveDivisor
// NEEDS: affine-division affine.min empty-loop scf.parallel
// FUNCTION: case_512358
// INPUT: %A: memref<1xindex> = [1]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The source never divides, and the target divides by zero.
// ABOUT: An affine op is hoisted although its divisor may be zero.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 512358
// FORMAT: 1

module {
  func.func @case_512358(%A: memref<1xindex>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%c0) step (%c1) {
      %min = affine.min affine_map<()[s0] -> (0 ceildiv s0)>()[%c0]
      memref.store %min, %A[%c0] : memref<1xindex>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xindex> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1xindex>
    func.call @case_512358(%input_0) : (memref<1xindex>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      %load = memref.load %input_0[%i] : memref<1xindex>
      vector.print %load : index
    }
    return
  }
}
