// RUN: mlir-opt-22 %s --one-shot-bufferize
// VERDICT: race
// DETAIL: in the target, data race on element [0, 0, 0] of %alloc (line 6 of @case_118478); write by linalg.min at line 9 of @case_118478 (%i = 1); read by memref.load at line 10 of @case_118478 (%i = 0)
// PASS: one-shot-bufferize
// NEEDS: arith.minsi linalg.min scf.parallel tensor.empty tensor.extract
// FUNCTION: case_118478
// INPUT: %A: tensor<1x1x1xi32> = [[[1]]], %B: memref<2xi32> = [101, 102]
// NATIVE: cannot-run
// NATIVE-SOURCE: 1 1
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: One iteration reads the buffer while another writes it.
// ABOUT: All iterations of an `scf.parallel` write in place to one buffer from outside it.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 118478
// FORMAT: 1

module {
  func.func @case_118478(%A: tensor<1x1x1xi32>, %B: memref<2xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %empty = tensor.empty(%c1, %c1) : tensor<?x?x1xi32>
    %c2 = arith.constant 2 : index
    scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
      %min = linalg.min ins(%A, %A : tensor<1x1x1xi32>, tensor<1x1x1xi32>) outs(%empty : tensor<?x?x1xi32>) -> tensor<?x?x1xi32>
      %extract = tensor.extract %min[%c0, %c0, %c0] : tensor<?x?x1xi32>
      memref.store %extract, %B[%i] : memref<2xi32>
    }
    return
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[101, 102]>
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1x1x1xi32>
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    func.call @case_118478(%cst, %input_0) : (tensor<1x1x1xi32>, memref<2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %load = memref.load %input_0[%i] : memref<2xi32>
      vector.print %load : i32
    }
    return
  }
}
