// RUN: mlir-opt-22 %s --test-parallel-loop-unrolling=unroll-factors=3
// VERDICT: wrong-result
// DETAIL: result 0 is 4 in the source and 2 in the target
// PASS: test-parallel-loop-unrolling
// LABEL: test pass
// EFFECT: other-value
// NEEDS: loop-results scf.parallel
// FUNCTION: case_8587
// INPUT: ([1 of 1])
// NATIVE: confirms
// NATIVE-SOURCE: 4 1
// NATIVE-TARGET: 2 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The copies' values do not reach `scf.reduce`.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 8587
// FORMAT: 1

module {
  func.func @case_8587(%arg0: memref<1xi32>) -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %0 = scf.parallel (%arg1) = (%c0) to (%c3) step (%c1) init (%c1_i32) -> (i32) {
      memref.store %c1_i32, %arg0[%c0] : memref<1xi32>
      scf.reduce(%c1_i32 : i32) {
      ^bb0(%arg2: i32, %arg3: i32):
        %1 = arith.addi %arg2, %arg3 : i32
        scf.reduce.return %1 : i32
      }
    }
    return %0 : i32
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xi32>
    %1 = func.call @case_8587(%0) : (memref<1xi32>) -> i32
    vector.print %1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %2 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %2 step %c1 {
      %3 = memref.load %0[%arg0] : memref<1xi32>
      vector.print %3 : i32
    }
    return
  }
}
