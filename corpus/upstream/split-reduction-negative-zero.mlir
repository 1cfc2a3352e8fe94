// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is -0.0 in the source and 0.0 in the target
// PASS: transform.structured.split_reduction
// EFFECT: other-value
// NEEDS: linalg.generic
// FUNCTION: case_19851
// INPUT: ([1x1x3], [3 of -0.0], [1x1 of -0.0])
// NATIVE: confirms
// NATIVE-SOURCE: -2147483648
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: Partial sums start from +0.0, which is not neutral for -0.0. `tile_reduction_using_for` does the same.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 1, case 19851
// FORMAT: 1

module {
  func.func @case_19851(%arg0: tensor<1x1x3xf32>, %arg1: tensor<3xf32>, %arg2: tensor<1x1xf32>) -> tensor<1x1xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<1x1x3xf32>, tensor<3xf32>) outs(%arg2 : tensor<1x1xf32>) {
    ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
      %1 = arith.addf %arg5, %arg4 : f32
      linalg.yield %1 : f32
    } -> tensor<1x1xf32>
    return %0 : tensor<1x1xf32>
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_19851"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match interface{LinalgOp} in %function : (!transform.any_op) -> !transform.any_op
        %new:4 = transform.structured.split_reduction %target {split_factor = 3, insert_split_dimension = 0, inner_parallel} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
      }
      transform.yield
    }
  }
  func.func @main() {
    %0 = arith.constant dense<[[[1.0, 2.0, 3.0]]]> : tensor<1x1x3xf32>
    %1 = arith.constant dense<[-0.0, -0.0, -0.0]> : tensor<3xf32>
    %2 = arith.constant dense<-0.0> : tensor<1x1xf32>
    %3 = func.call @case_19851(%0, %1, %2) : (tensor<1x1x3xf32>, tensor<3xf32>, tensor<1x1xf32>) -> tensor<1x1xf32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %4 = arith.constant 1 : index
    %5 = arith.constant 1 : index
    scf.for %arg0 = %c0 to %4 step %c1 {
      scf.for %arg1 = %c0 to %5 step %c1 {
        %6 = tensor.extract %3[%arg0, %arg1] : tensor<1x1xf32>
        %c-1_i32 = arith.constant -1 : i32
        %7 = arith.cmpf uno, %6, %6 : f32
        %8 = arith.bitcast %6 : f32 to i32
        %9 = arith.select %7, %c-1_i32, %8 : i32
        vector.print %9 : i32
      }
    }
    return
  }
}
