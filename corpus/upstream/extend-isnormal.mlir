// RUN: mlir-opt-22 %s --math-extend-to-supported-types
// VERDICT: wrong-result
// DETAIL: element [3, 0, 1] of result 0 is 0 in the source and 1 in the target
// WHY: the source gets result 0 from math.isnormal at line 2 of @case_361751; the target gets it from math.isnormal at line 3 of @case_361751
// PASS: math-extend-to-supported-types
// EFFECT: other-value
// NEEDS: math.isnormal
// FUNCTION: case_361751
// INPUT: %A: tensor<4x1x2xf16> = [[[3.0, 14.0]], [[6.0, -0.0]], [[65504.0, -9.0]], [[15.0, 5.9604645e-8]]]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: 2^-24 is the smallest subnormal of `f16`, and the target says that it is normal.
// ABOUT: `isnormal` is asked of the widened value, in which an `f16` subnormal is normal.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 361751
// FORMAT: 1

module {
  func.func @case_361751(%A: tensor<4x1x2xf16>) -> tensor<4x1x2xi1> {
    %isnormal = math.isnormal %A : tensor<4x1x2xf16>
    return %isnormal : tensor<4x1x2xi1>
  }
  func.func @main() {
    %cst = arith.constant dense<[[[3.0, 14.0]], [[6.0, -0.0]], [[65504.0, -9.0]], [[15.0, 5.9604645e-8]]]> : tensor<4x1x2xf16>
    %call = func.call @case_361751(%cst) : (tensor<4x1x2xf16>) -> tensor<4x1x2xi1>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c1_2 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c4 step %c1 {
      scf.for %j = %c0 to %c1_2 step %c1 {
        scf.for %k = %c0 to %c2 step %c1 {
          %extract = tensor.extract %call[%i, %j, %k] : tensor<4x1x2xi1>
          vector.print %extract : i1
        }
      }
    }
    return
  }
}
