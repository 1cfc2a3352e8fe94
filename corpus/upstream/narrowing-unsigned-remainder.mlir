// RUN: mlir-opt-22 %s --arith-int-range-narrowing=int-bitwidths-supported=5
// VERDICT: wrong-result
// DETAIL: result 0 is 7 in the source and 5 in the target
// WHY: the source reads %arg0[6] once, and the target not at all: it lacks the source's memref.load
// PASS: arith-int-range-narrowing
// EFFECT: lost-iteration
// NEEDS: arith.remui
// FUNCTION: case_13576
// INPUT: ([7])
// PATTERN: (anonymous namespace)::NarrowElementwise on arith.remui
// NATIVE: confirms
// NATIVE-SOURCE: 7 1 2 3 4 5 6 7
// NATIVE-TARGET: 5 1 2 3 4 5 6 7
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `remui` is narrowed to a width that holds its dividend only as signed.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 13576
// FORMAT: 1

module {
  func.func @case_13576(%arg0: memref<7xi32>) -> i32 {
    %c-1_i8 = arith.constant -1 : i8
    %c9 = arith.constant 9 : index
    %0 = arith.index_cast %c-1_i8 : i8 to index
    %1 = arith.remui %0, %c9 : index
    %2 = memref.load %arg0[%1] : memref<7xi32>
    return %2 : i32
  }
  memref.global "private" @input_0 : memref<7xi32> = dense<[1, 2, 3, 4, 5, 6, 7]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<7xi32>
    %1 = func.call @case_13576(%0) : (memref<7xi32>) -> i32
    vector.print %1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    scf.for %arg0 = %c0 to %c7 step %c1 {
      %2 = memref.load %0[%arg0] : memref<7xi32>
      vector.print %2 : i32
    }
    return
  }
}
