// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll-jam{unroll-jam-factor=2}))'
// VERDICT: wrong-result
// DETAIL: element [] of argument 0 is 1 in the source and 0 in the target
// WHY: its last write is none in the source, and affine.store at %arg3 = -1 in the target
// WHY: the source writes %arg0[] not at all, and the target once: the source has nothing like its affine.store at %arg3 = -1
// PASS: affine-loop-unroll-jam
// LABEL: trusts its caller
// EFFECT: added-iteration
// NEEDS: symbolic-bound
// FUNCTION: case_785
// INPUT: ([ of 1], 1)
// NATIVE: confirms
// NATIVE-SOURCE: 1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An `iter_arg` that is not a reduction is split like one.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 785
// FORMAT: 1

module {
  func.func @case_785(%arg0: memref<i32>, %arg1: index) {
    affine.for %arg2 = %arg1 to 0 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[] : memref<i32>
    }
    return
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<i32>
    %c1 = arith.constant 1 : index
    func.call @case_785(%0, %c1) : (memref<i32>, index) -> ()
    %c0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %2 = memref.load %0[] : memref<i32>
    vector.print %2 : i32
    return
  }
}
