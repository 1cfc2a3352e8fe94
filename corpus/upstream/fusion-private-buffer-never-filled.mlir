// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: new-ub
// DETAIL: element [] of argument 1 is 1 in the source and uninitialised in the target
// WHY: its last write is affine.store at %arg4 = 0 in the source, and affine.store at %arg4 = 0 in the target
// WHY: the target's affine.store at %arg4 = 0 writes uninitialised to %arg1[], where the source writes 1
// PASS: affine-loop-fusion
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: nothing
// FUNCTION: case_110
// INPUT: ([2], [])
// NATIVE: confirms
// NATIVE-SOURCE: 1 1 1
// NATIVE-TARGET: 1 1 -880220217
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A producer that reads its own buffer reads the private one, which nothing has filled.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 110
// FORMAT: 1

module {
  func.func @case_110(%arg0: memref<2xi32>, %arg1: memref<i32>) {
    affine.for %arg2 = 0 to 2 {
      affine.for %arg3 = 0 to 2 {
        %0 = affine.load %arg0[0] : memref<2xi32>
        affine.store %0, %arg0[%arg3] : memref<2xi32>
      }
    }
    affine.for %arg4 = 0 to 1 {
      %1 = affine.load %arg0[0] : memref<2xi32>
      affine.store %1, %arg1[] : memref<i32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  memref.global "private" @input_1 : memref<i32> = dense<101>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2xi32>
    %1 = memref.get_global @input_1 : memref<i32>
    func.call @case_110(%0, %1) : (memref<2xi32>, memref<i32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      %2 = memref.load %0[%arg0] : memref<2xi32>
      vector.print %2 : i32
    }
    %3 = arith.constant 0 : index
    %4 = arith.constant 1 : index
    %5 = memref.load %1[] : memref<i32>
    vector.print %5 : i32
    return
  }
}
