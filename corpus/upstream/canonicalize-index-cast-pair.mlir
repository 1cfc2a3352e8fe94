// RUN: mlir-opt-22 %s --inline
// VERDICT: wrong-result
// DETAIL: %A[0] is -1 in the source and 1 in the target
// WHY: the source last writes %A[0] with memref.store at line 5 of @case_195501; the target last writes it with memref.store at line 3 of @case_195501
// WHY: the target's memref.store at line 3 of @case_195501 writes 1 to %A[0], where the source writes -1
// PASS: inline
// PATTERN: (anonymous namespace)::IndexCastOfIndexCast on arith.index_cast
// EFFECT: other-value
// NEEDS: arith.index_cast
// FUNCTION: case_195501
// INPUT: %A: memref<1xindex> = [1], %n: index = 1
// NATIVE: confirms
// NATIVE-SOURCE: 18446744073709551615
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Two signed casts cancel, although the first truncates.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 195501
// FORMAT: 1

module {
  func.func @case_195501(%A: memref<1xindex>, %n: index) {
    %index_cast = arith.index_cast %n : index to i1
    %index_cast_2 = arith.index_cast %index_cast : i1 to index
    %c0 = arith.constant 0 : index
    memref.store %index_cast_2, %A[%c0] : memref<1xindex>
    return
  }
  memref.global "private" @input_0 : memref<1xindex> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1xindex>
    %c1 = arith.constant 1 : index
    func.call @case_195501(%input_0, %c1) : (memref<1xindex>, index) -> ()
    %c0 = arith.constant 0 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_3 step %c1_2 {
      %load = memref.load %input_0[%i] : memref<1xindex>
      vector.print %load : index
    }
    return
  }
}

// BEFORE: func.func @case_195501(%A: memref<1xindex>, %n: index) {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %index_cast = arith.index_cast %n : index to i1
// BEFORE:   %index_cast_2 = arith.index_cast %index_cast : i1 to index
// BEFORE:   memref.store %index_cast_2, %A[%c0] : memref<1xindex>
// BEFORE:   return
// BEFORE: }

// AFTER: func.func @case_195501(%A: memref<1xindex>, %n: index) {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   memref.store %n, %A[%c0] : memref<1xindex>
// AFTER:   return
// AFTER: }
