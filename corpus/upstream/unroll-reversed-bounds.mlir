// RUN: mlir-opt-22 %s '--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=2}))'
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 1.0 in the source and 0.0 in the target
// WHY: its last write is none in the source, and affine.store in the target
// WHY: the source writes %arg0[0] not at all, and the target once: the source has nothing like its affine.store
// PASS: affine-loop-unroll
// EFFECT: added-iteration
// NEEDS: nothing
// FUNCTION: case_105
// INPUT: ([1 of 1.0])
// NATIVE: confirms
// NATIVE-SOURCE: 1065353216
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: With the upper bound below the lower, the cleanup loop runs.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 105
// FORMAT: 1

module {
  func.func @case_105(%arg0: memref<1xf32>) {
    %c1 = arith.constant 1 : index
    affine.for %arg1 = affine_map<(d0) -> (d0)>(%c1) to 0 {
      %0 = arith.constant 0.0 : f32
      affine.store %0, %arg0[0] : memref<1xf32>
    }
    return
  }
  memref.global "private" @input_0 : memref<1xf32> = dense<1.0>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<1xf32>
    func.call @case_105(%0) : (memref<1xf32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %1 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %1 step %c1 {
      %2 = memref.load %0[%arg0] : memref<1xf32>
      %c-1_i32 = arith.constant -1 : i32
      %3 = arith.cmpf uno, %2, %2 : f32
      %4 = arith.bitcast %2 : f32 to i32
      %5 = arith.select %3, %c-1_i32, %4 : i32
      vector.print %5 : i32
    }
    return
  }
}
