// RUN: mlir-opt-22 %s --scf-parallel-loop-fusion
// VERDICT: race
// DETAIL: in the target, data race on element [1] of %A; write by memref.store at line 10 of @case_6214 (%i = 1, %j = 1); write by memref.store at line 8 of @case_6214 (%i = 1, %j = 0)
// PASS: scf-parallel-loop-fusion
// NEEDS: scf.parallel
// FUNCTION: case_6214
// INPUT: %A: memref<3xi32> = [1, 2, 3]
// NATIVE: shows-nothing
// NATIVE-SOURCE: 0 0 1
// NATIVE-TARGET: 0 0 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: In the fused loop, two iterations store different values to one cell.
// ABOUT: Stores of both loops to one buffer are not checked against each other.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 6214
// FORMAT: 1

module {
  func.func @case_6214(%A: memref<3xi32>) {
    %c1_i32 = arith.constant 1 : i32
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i, %j) = (%c1, %c0) to (%c2, %c2) step (%c1, %c1) {
      %addi = arith.addi %j, %c1 : index
      memref.store %c1_i32, %A[%addi] : memref<3xi32>
    }
    scf.parallel (%i, %j) = (%c1, %c0) to (%c2, %c2) step (%c1, %c1) {
      %c0_i32 = arith.constant 0 : i32
      memref.store %c0_i32, %A[%j] : memref<3xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<3xi32> = dense<[1, 2, 3]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<3xi32>
    func.call @case_6214(%input_0) : (memref<3xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    scf.for %i = %c0 to %c3 step %c1 {
      %load = memref.load %input_0[%i] : memref<3xi32>
      vector.print %load : i32
    }
    return
  }
}
