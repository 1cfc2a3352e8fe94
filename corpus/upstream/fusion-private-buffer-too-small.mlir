// RUN: mlir-opt-22 %s --affine-loop-fusion
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index [1, 0] is out of bounds for %0 (line 3), seen with shape [1, 1]; affine.load at %arg3 = 1
// PASS: affine-loop-fusion
// CAUSE: OutOfBounds
// NEEDS: nothing
// FUNCTION: case_38
// INPUT: ([2x2], [1])
// NATIVE: confirms
// NATIVE-SOURCE: 0 0 3 4 3
// NATIVE-TARGET: 0 0 3 4 21999
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The private buffer holds what the producer writes, but the consumer reads other cells too.
// IN: 19, 22
// KNOWN: set, #212039
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 38
// FORMAT: 1

module {
  func.func @case_38(%arg0: memref<2x2xi32>, %arg1: memref<1xi32>) {
    affine.for %arg2 = 0 to 2 {
      %c0_i32 = arith.constant 0 : i32
      affine.store %c0_i32, %arg0[0, %arg2] : memref<2x2xi32>
    }
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %arg0[%arg3, 0] : memref<2x2xi32>
      affine.store %0, %arg1[0] : memref<1xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  func.func @main() {
    %0 = memref.get_global @input_0 : memref<2x2xi32>
    %1 = memref.get_global @input_1 : memref<1xi32>
    func.call @case_38(%0, %1) : (memref<2x2xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %2 = arith.constant 2 : index
    scf.for %arg0 = %c0 to %c2 step %c1 {
      scf.for %arg1 = %c0 to %2 step %c1 {
        %3 = memref.load %0[%arg0, %arg1] : memref<2x2xi32>
        vector.print %3 : i32
      }
    }
    %4 = arith.constant 0 : index
    %5 = arith.constant 1 : index
    %6 = arith.constant 1 : index
    scf.for %arg2 = %4 to %6 step %5 {
      %7 = memref.load %1[%arg2] : memref<1xi32>
      vector.print %7 : i32
    }
    return
  }
}
