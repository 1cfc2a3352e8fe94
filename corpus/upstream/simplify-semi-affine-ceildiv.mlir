// RUN: mlir-opt-22 %s --affine-simplify-structures
// VERDICT: wrong-result
// DETAIL: %A[0] is 1 in the source and 2 in the target
// WHY: the source last writes %A[0] with affine.store at line 5 of @case_161233 (%i = 2); the target last writes it with affine.store at line 5 of @case_161233 (%i = 2)
// WHY: both sides write %A[0] equally often, but not the same values
// PASS: affine-simplify-structures
// EFFECT: other-value
// NEEDS: affine-division call-or-print
// FUNCTION: case_161233
// INPUT: %A: memref<1xindex> = [1]
// NATIVE: source-differs
// NATIVE-SOURCE: 2
// NATIVE-TARGET: 2
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: For 2, (1 + 1) `ceildiv` 2 is 1, and the target has the constant 2.
// ABOUT: A `ceildiv` by a symbol is cancelled against the terms of a sum.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 161233
// FORMAT: 1

module {
  func.func @case_161233(%A: memref<1xindex>) {
    affine.for %i = 1 to 3 {
      %call = func.call @case_161233_callee_46(%i) : (index) -> index
      %apply = affine.apply affine_map<()[s0] -> ((s0 ceildiv 3 + s0 ceildiv 2) ceildiv s0)>()[%call]
      affine.store %apply, %A[0] : memref<1xindex>
    }
    return
  }
  func.func private @case_161233_callee_46(%n: index) -> index {
    return %n : index
  }
  memref.global "private" @input_0 : memref<1xindex> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1xindex>
    func.call @case_161233(%input_0) : (memref<1xindex>) -> ()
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
