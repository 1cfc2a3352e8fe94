// RUN: mlir-opt-22 %s --optimize-allocation-liveness
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the buffer is used after its lifetime ended; memref.copy at line 12 of @case_11408
// PASS: optimize-allocation-liveness
// CAUSE: UseAfterFree
// NEEDS: alias local-buffer memref.copy memref.dim symbolic-bound
// FUNCTION: case_11408
// INPUT: %A: memref<4x1xi32> = [[1], [2], [3], [4]]
// NATIVE: confirms
// NATIVE-SOURCE: 0 0 0 0
// NATIVE-TARGET: -1117962160 21977 497445461 -928670766
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `memref.transpose` is not seen as a view, so the buffer is freed before its use.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 11408
// FORMAT: 1

module {
  func.func @case_11408(%A: memref<4x1xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c1 = arith.constant 1 : index
    %c0 = arith.constant 0 : index
    %alloc = memref.alloc() : memref<1x4xi32>
    %dim = memref.dim %alloc, %c1 : memref<1x4xi32>
    scf.for %i = %c0 to %dim step %c1 {
      memref.store %c0_i32, %alloc[%c0, %i] : memref<1x4xi32>
    }
    %transpose = memref.transpose %alloc (d0, d1) -> (d1, d0) : memref<1x4xi32> to memref<4x1xi32, strided<[1, 4]>>
    memref.copy %transpose, %A : memref<4x1xi32, strided<[1, 4]>> to memref<4x1xi32>
    memref.dealloc %alloc : memref<1x4xi32>
    return
  }
  memref.global "private" @input_0 : memref<4x1xi32> = dense<[[1], [2], [3], [4]]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<4x1xi32>
    func.call @case_11408(%input_0) : (memref<4x1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c4 step %c1 {
      scf.for %j = %c0 to %c1_2 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<4x1xi32>
        vector.print %load : i32
      }
    }
    return
  }
}
