// RUN: mlir-opt-22 %s --affine-loop-tile=tile-size=2
// VERDICT: wrong-result
// DETAIL: element [1] of argument 0 is 7 in the source and 5 in the target
// WHY: its last write is affine.vector_store at %arg1 = 1, %arg2 = 2 in the source, and affine.vector_store at %arg1 = 0, %arg2 = 2, %arg3 = 1, %arg4 = 2 in the target
// WHY: in the source, affine.vector_store at %arg1 = 0, %arg2 = 2 writes %arg0[1] and then affine.vector_store at %arg1 = 1, %arg2 = 1 overwrites it; the target runs them the other way round
// PASS: affine-loop-tile
// EFFECT: reversed-dependence
// NEEDS: non-affine-access vector.broadcast
// FUNCTION: case_427
// INPUT: ([3])
// NATIVE: confirms
// NATIVE-SOURCE: 4 7 7
// NATIVE-TARGET: 4 5 5
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Affine dependence analysis takes a vector access to touch one cell. Fusion shares it.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 427
// FORMAT: 1

module {
  func.func @case_427(%arg0: memref<3xi64>) {
    %c1_i64 = arith.constant 1 : i64
    affine.for %arg1 = 0 to 2 {
      affine.for %arg2 = 0 to 3 {
        %0 = affine.load %arg0[%arg1] : memref<3xi64>
        %1 = arith.addi %0, %c1_i64 : i64
        %2 = vector.broadcast %1 : i64 to vector<2xi64>
        affine.vector_store %2, %arg0[%arg1] : memref<3xi64>, vector<2xi64>
      }
    }
    return
  }
  memref.global "private" @input_0 : memref<3xi64> = dense<[1, 2, 3]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<3xi64>
    func.call @case_427(%0) : (memref<3xi64>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %arg0 = %c0 to %c3 step %c1 {
      %1 = memref.load %0[%arg0] : memref<3xi64>
      vector.print %1 : i64
    }
    return
  }
}
