// RUN: mlir-opt-22 %s --promote-buffers-to-stack=max-alloc-size-in-bytes=4
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the buffer is used after its lifetime ended; func.return at line 7 of @case_64200
// PASS: promote-buffers-to-stack
// CAUSE: UseAfterFree
// NEEDS: alias local-buffer
// FUNCTION: case_64200
// INPUT: %A: memref<1x1xi32> = [[1]]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 0 1
// NATIVE-TARGET: 0 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target returns a buffer of its own stack frame.
// ABOUT: A buffer that escapes through `memref.distinct_objects` is put on the stack.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 64200
// FORMAT: 1

module {
  func.func @case_64200(%A: memref<1x1xi32>) -> memref<1x1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %alloc = memref.alloc() : memref<1x1xi32>
    %c0 = arith.constant 0 : index
    memref.store %c0_i32, %alloc[%c0, %c0] : memref<1x1xi32>
    %distinct_objects, %distinct_objects_2 = memref.distinct_objects %alloc, %A : memref<1x1xi32>, memref<1x1xi32>
    return %distinct_objects : memref<1x1xi32>
  }
  memref.global "private" @input_0 : memref<1x1xi32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xi32>
    %call = func.call @case_64200(%input_0) : (memref<1x1xi32>) -> memref<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %call[%i, %j] : memref<1x1xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_4 = arith.constant 1 : index
    %c1_5 = arith.constant 1 : index
    %c1_6 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_5 step %c1_4 {
      scf.for %j = %c0_2 to %c1_6 step %c1_4 {
        %load_2 = memref.load %input_0[%i, %j] : memref<1x1xi32>
        vector.print %load_2 : i32
      }
    }
    return
  }
}
