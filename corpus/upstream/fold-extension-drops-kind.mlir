// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// WHY: the source gets result 0 from vector.contract at line 4 of @case_17745; the target gets it from vector.contract at line 3 of @case_17745
// PASS: transform.apply_patterns.vector.fold_arith_extension
// PATTERN: (anonymous namespace)::FoldArithExtIntoContractionOp<mlir::arith::ExtSIOp> on vector.contract
// EFFECT: other-value
// NEEDS: arith.extsi vector.contract
// FUNCTION: case_17745
// INPUT: %v: vector<1xi8> = [1]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The minimum of 0 and 1 * 1 is 0, and the target's sum is 1.
// ABOUT: The new `vector.contract` has the default kind `add`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 17745
// FORMAT: 1

module {
  func.func @case_17745(%v: vector<1xi8>) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %extsi = arith.extsi %v : vector<1xi8> to vector<1xi32>
    %contract = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<minsi>} %extsi, %extsi, %c0_i32 : vector<1xi32>, vector<1xi32> into i32
    return %contract : i32
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_17745"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.vector.fold_arith_extension"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.vector.fold_arith_extension
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : vector<1xi8>
    %call = func.call @case_17745(%cst) : (vector<1xi8>) -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_17745(%v: vector<1xi8>) -> i32 {
// BEFORE:   %c0_i32 = arith.constant 0 : i32
// BEFORE:   %extsi = arith.extsi %v : vector<1xi8> to vector<1xi32>
// BEFORE:   %contract = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<minsi>} %extsi, %extsi, %c0_i32 : vector<1xi32>, vector<1xi32> into i32
// BEFORE:   return %contract : i32
// BEFORE: }

// AFTER: func.func @case_17745(%v: vector<1xi8>) -> i32 {
// AFTER:   %c0_i32 = arith.constant 0 : i32
// AFTER:   %contract = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %v, %v, %c0_i32 : vector<1xi8>, vector<1xi8> into i32
// AFTER:   return %contract : i32
// AFTER: }
