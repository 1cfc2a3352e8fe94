// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: wrong-result
// DETAIL: element [0] of argument 0 is 2 in the source and 3 in the target
// WHY: its last write is affine.store at %arg2 = 0 in the source, and affine.store at %arg1 = 0 in the target
// WHY: in the source, affine.load at %arg1 = 0 reads %arg0[1] and then affine.store at %arg1 = 1 overwrites it; the target runs them the other way round, so the read sees 2 in the source and 3 in the target
// PASS: affine-loop-fusion
// EFFECT: reversed-dependence
// NEEDS: nothing
// FUNCTION: case_612
// INPUT: ([3])
// NATIVE: confirms
// NATIVE-SOURCE: 2 3 3
// NATIVE-TARGET: 3 3 3
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A producer that updates in place is kept after fusion, so its slice applies the update twice.
// IN: 19, 22
// KNOWN: set, #210490
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 612
// FORMAT: 1

module {
  func.func @case_612(%arg0: memref<3xi64>) {
    affine.for %arg1 = 0 to 2 {
      %0 = affine.load %arg0[%arg1 + 1] : memref<3xi64>
      affine.store %0, %arg0[%arg1] : memref<3xi64>
    }
    affine.for %arg2 = 0 to 1 {
      %1 = affine.load %arg0[0] : memref<3xi64>
      affine.store %1, %arg0[0] : memref<3xi64>
    }
    return
  }
  memref.global "private" @input_0 : memref<3xi64> = dense<[1, 2, 3]>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<3xi64>
    func.call @case_612(%0) : (memref<3xi64>) -> ()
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
