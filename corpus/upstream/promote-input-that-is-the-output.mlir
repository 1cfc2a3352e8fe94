// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %B[0] is 404 in the source and 303 in the target
// WHY: the source last writes %B[0] with linalg.generic at line 2 of @f; the target last writes it with linalg.generic at line 20 of @f (%i = 0)
// WHY: the target's linalg.generic at line 20 of @f (%i = 0) writes 303 to %B[0], where the source writes 404
// PASS: transform.structured.promote
// READING: output-as-input
// EFFECT: other-value
// NEEDS: arith.addi linalg.generic
// FUNCTION: f
// INPUT: %A: memref<2xi32> = [1, 2], %B: memref<1xi32> = [101]
// NATIVE: confirms
// NATIVE-SOURCE: 1 2 404
// NATIVE-TARGET: 1 2 303
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: An input that is also the output is copied first, so it no longer shows the sum so far.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, reduce
// FORMAT: 1

module {
  func.func @f(%A: memref<2xi32>, %B: memref<1xi32>) {
    linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%A, %B : memref<2xi32>, memref<1xi32>) outs(%B : memref<1xi32>) {
    ^bb0(%in: i32, %in_2: i32, %out: i32):
      %addi = arith.addi %in_2, %out : i32
      linalg.yield %addi : i32
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %op tile_sizes [1, 0] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %promoted = transform.structured.promote %tiled {operands_to_promote = [1]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  memref.global "private" @input_1 : memref<1xi32> = dense<101>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    %input_1 = memref.get_global @input_1 : memref<1xi32>
    func.call @f(%input_0, %input_1) : (memref<2xi32>, memref<1xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c2 step %c1 {
      %load = memref.load %input_0[%i] : memref<2xi32>
      vector.print %load : i32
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
