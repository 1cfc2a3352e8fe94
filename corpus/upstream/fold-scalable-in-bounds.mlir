// RUN: mlir-opt-22 %s --convert-vector-to-llvm
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: the access falls outside the allocation of %A; llvm.load at line 7 of @case_25029
// WHY: this is with a vscale of 2
// PASS: convert-vector-to-llvm
// FOLDER: vector.transfer_read
// CAUSE: OutsideAllocation
// NEEDS: vector.scalable.extract vector.transfer_read
// FUNCTION: case_25029
// INPUT: %A: memref<1xi32> = [1]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2 the target loads two elements from a buffer of one.
// ABOUT: A transfer of a scalable vector is marked `in_bounds` by its smallest size.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 25029
// FORMAT: 1

module {
  func.func @case_25029(%A: memref<1xi32>) -> vector<1xi32> {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %read = vector.transfer_read %A[%c0], %c0_i32 : memref<1xi32>, vector<[1]xi32>
    %extract = vector.scalable.extract %read[0] : vector<1xi32> from vector<[1]xi32>
    return %extract : vector<1xi32>
  }
  memref.global "private" @input_0 : memref<1xi32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1xi32>
    %call = func.call @case_25029(%input_0) : (memref<1xi32>) -> vector<1xi32>
    vector.print %call : vector<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      %load = memref.load %input_0[%i] : memref<1xi32>
      vector.print %load : i32
    }
    return
  }
}

// BEFORE: func.func @case_25029(%A: memref<1xi32>) -> vector<1xi32> {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %read = vector.transfer_read %A[%c0], %c0_i32 : memref<1xi32>, vector<[1]xi32>
// BEFORE:   %extract = vector.scalable.extract %read[0] : vector<1xi32> from vector<[1]xi32>
// BEFORE:   return %extract : vector<1xi32>
// BEFORE: }

// AFTER: func.func @case_25029(%A: memref<1xi32>) -> vector<1xi32> {
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %read = vector.transfer_read %A[%c0], %c0_i32 {in_bounds = [true]} : memref<1xi32>, vector<[1]xi32>
// AFTER:   %extract = vector.scalable.extract %read[0] : vector<1xi32> from vector<[1]xi32>
// AFTER:   return %extract : vector<1xi32>
// AFTER: }
