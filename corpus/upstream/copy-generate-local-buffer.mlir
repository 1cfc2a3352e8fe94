// RUN: mlir-opt-22 %s --test-affine-data-copy
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the buffer is used after its lifetime ended; affine.store at line 12 of @case_375273 (%i = 0)
// PASS: test-affine-data-copy
// LABEL: test pass
// CAUSE: UseAfterFree
// NEEDS: local-buffer
// FUNCTION: case_375273
// NATIVE: confirms
// NATIVE-SOURCE: (nothing)
// NATIVE-TARGET: (signal 6)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A buffer that is allocated in the loop is copied out after it has been freed.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 375273
// FORMAT: 1

module {
  func.func @case_375273() {
    %c0_i32 = arith.constant 0 : i32
    affine.for %i = 0 to 1 {
      %alloc = memref.alloc() : memref<1xi32>
      affine.store %c0_i32, %alloc[0] : memref<1xi32>
      memref.dealloc %alloc : memref<1xi32>
    }
    return
  }
  func.func @main() {
    func.call @case_375273() : () -> ()
    return
  }
}
