// RUN: mlir-opt-22 %s --canonicalize
// VERDICT: wrong-result
// DETAIL: %B[0] is 2 in the source and 1 in the target
// WHY: this is with a vscale of 2
// WHY: the source last writes %B[0] with memref.store at line 6 of @case_9275; the target last writes it with memref.store at line 7 of @case_9275
// WHY: the target's memref.store at line 7 of @case_9275 writes 1 to %B[0], where the source writes 2
// PASS: canonicalize
// EFFECT: other-value
// NEEDS: vector.multi_reduction vector.transfer_read
// FUNCTION: case_9275
// INPUT: %A: memref<2x2xi32> = [[1, 2], [3, 4]], %B: memref<1xi32> = [101]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2 there are two lanes, and the target extracts only the first.
// ABOUT: A scalable dimension `[1]` is taken to have one lane, and is not reduced.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 9275
// FORMAT: 1

module {
  func.func @case_9275(%A: memref<2x2xi32>, %B: memref<1xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %read = vector.transfer_read %A[%c0, %c0], %c0_i32 {in_bounds = [true, false]} : memref<2x2xi32>, vector<1x[1]xi32>
    %multi_reduction = vector.multi_reduction <maxsi>, %read, %c0_i32 [0, 1] : vector<1x[1]xi32> to i32
    memref.store %multi_reduction, %B[%c0] : memref<1xi32>
    return
  }
  memref.global "private" @input_0 : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2x2xi32>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    func.call @case_9275(%input_0, %input_1) : (memref<2x2xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c2_2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      scf.for %j = %c0 to %c2_2 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<2x2xi32>
        vector.print %load : i32
      }
    }
    %c0_2 = arith.constant 0 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0_2 to %c1_3 step %c1_2 {
      %load_2 = memref.load %input_1[%i] : memref<1xi32>
      vector.print %load_2 : i32
    }
    return
  }
}
