// RUN: mlir-opt-22 %s --linalg-specialize-generic-ops
// VERDICT: wrong-result
// DETAIL: element [0, 0] of result 0 is 8 in the source and -8 in the target
// WHY: the source gets result 0 from linalg.generic at line 2 of @case_21291; the target gets it from linalg.matmul at line 2 of @case_21291
// PASS: linalg-specialize-generic-ops
// PATTERN: mlir::linalg::LinalgSpecializationPattern on linalg.generic
// EFFECT: other-value
// NEEDS: arith.addi arith.muli linalg.generic math.absi
// FUNCTION: case_21291
// INPUT: %A: tensor<1x1xi32> = [[1]], %B: tensor<1x1xi32> = [[-9]]
// NATIVE: confirms
// NATIVE-SOURCE: 8
// NATIVE-TARGET: -8
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A body with a further unary op is taken for a matmul, and that op is lost.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 21291
// FORMAT: 1

module {
  func.func @case_21291(%A: tensor<1x1xi32>, %B: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%A, %A : tensor<1x1xi32>, tensor<1x1xi32>) outs(%B : tensor<1x1xi32>) {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      %muli = arith.muli %in, %in_2 : i32
      %addi = arith.addi %out, %muli : i32
      %absi = math.absi %addi : i32
      linalg.yield %absi : i32
    } -> tensor<1x1xi32>
    return %generic : tensor<1x1xi32>
  }
  func.func @main() {
    %cst = arith.constant dense<1> : tensor<1x1xi32>
    %cst_2 = arith.constant dense<-9> : tensor<1x1xi32>
    %call = func.call @case_21291(%cst, %cst_2) : (tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<1x1xi32>
        vector.print %extract : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_21291(%A: tensor<1x1xi32>, %B: tensor<1x1xi32>) -> tensor<1x1xi32> {
// BEFORE:   %generic = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%A, %A : tensor<1x1xi32>, tensor<1x1xi32>) outs(%B : tensor<1x1xi32>) {
// BEFORE:   ^bb0(%in: i32, %in_2: i32, %out: i32):
// BEFORE:     %muli = arith.muli %in, %in_2 : i32
// BEFORE:     %addi = arith.addi %out, %muli : i32
// BEFORE:     %absi = math.absi %addi : i32
// BEFORE:     linalg.yield %absi : i32
// BEFORE:   } -> tensor<1x1xi32>
// BEFORE:   return %generic : tensor<1x1xi32>
// BEFORE: }

// AFTER: func.func @case_21291(%A: tensor<1x1xi32>, %B: tensor<1x1xi32>) -> tensor<1x1xi32> {
// AFTER:   %matmul = linalg.matmul ins(%A, %A : tensor<1x1xi32>, tensor<1x1xi32>) outs(%B : tensor<1x1xi32>) -> tensor<1x1xi32>
// AFTER:   return %matmul : tensor<1x1xi32>
// AFTER: }
