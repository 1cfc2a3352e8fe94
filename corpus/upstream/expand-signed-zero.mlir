// RUN: mlir-opt-22 %s --arith-expand
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 0.0 in the source and -0.0 in the target
// PASS: arith-expand
// EFFECT: other-value
// NEEDS: arith.maximumf linalg.generic
// FUNCTION: case_85
// INPUT: ([1x1 of -0.0], [1x1 of 0.0])
// PATTERN: (anonymous namespace)::MaximumMinimumFOpConverter<mlir::arith::MaximumFOp, mlir::arith::CmpFPredicate::UGT> on arith.maximumf
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: -2147483648
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: `maximumf` and `minimumf` become a comparison, which treats -0.0 and +0.0 as equal.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 85
// FORMAT: 1

module {
  func.func @case_85(%arg0: tensor<1x1xf32>, %arg1: tensor<1x1xf32>) -> tensor<1x1xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg0, %arg0 : tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>) outs(%arg1 : tensor<1x1xf32>) {
    ^bb0(%arg2: f32, %arg3: f32, %arg4: f32, %arg5: f32):
      %1 = arith.maximumf %arg5, %arg2 : f32
      linalg.yield %1 : f32
    } -> tensor<1x1xf32>
    return %0 : tensor<1x1xf32>
  }
  func.func @main() {
    %0 = arith.constant dense<-0.0> : tensor<1x1xf32>
    %1 = arith.constant dense<0.0> : tensor<1x1xf32>
    %2 = func.call @case_85(%0, %1) : (tensor<1x1xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %3 = arith.constant 1 : index
    %4 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %3 step %c1 {
      scf.for %arg1 = %c0 to %4 step %c1 {
        %5 = tensor.extract %2[%arg0, %arg1] : tensor<1x1xf32>
        %c-1_i32 = arith.constant -1 : i32
        %6 = arith.cmpf uno, %5, %5 : f32
        %7 = arith.bitcast %5 : f32 to i32
        %8 = arith.select %6, %c-1_i32, %7 : i32
        vector.print %8 : i32
      }
    }
    return
  }
}
