// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: result 0 is 0 in the source and 1 in the target
// WHY: the source gets result 0 from vector.mask at line 3 of @case_37616; the target gets it from vector.extract at line 2 of @case_37616
// PASS: transform.apply_patterns.canonicalization
// PATTERN: (anonymous namespace)::ElideSingleElementReduction on vector.reduction
// EFFECT: other-value
// NEEDS: vector.mask vector.reduction
// FUNCTION: case_37616
// INPUT: %v: vector<1xi32> = [1]
// NATIVE: confirms
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: A masked reduction of one lane with no accumulator becomes that lane, even if it is masked off.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 37616
// FORMAT: 1

module {
  func.func @case_37616(%v: vector<1xi32>) -> i32 {
    %cst = arith.constant dense<false> : vector<1xi1>
    %mask = vector.mask %cst {
      %reduction = vector.reduction <add>, %v : vector<1xi32> into i32
      vector.yield %reduction : i32
    } : vector<1xi1> -> (i32)
    return %mask : i32
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_37616"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.canonicalization"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.canonicalization
        } : !transform.any_op
      }
      transform.yield
    }
  }
  func.func @main() {
    %cst = arith.constant dense<1> : vector<1xi32>
    %call = func.call @case_37616(%cst) : (vector<1xi32>) -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_37616(%v: vector<1xi32>) -> i32 {
// BEFORE:   %cst = arith.constant dense<false> : vector<1xi1>
// BEFORE:   %mask = vector.mask %cst {
// BEFORE:     %reduction = vector.reduction <add>, %v : vector<1xi32> into i32
// BEFORE:     vector.yield %reduction : i32
// BEFORE:   } : vector<1xi1> -> (i32)
// BEFORE:   return %mask : i32
// BEFORE: }

// AFTER: func.func @case_37616(%v: vector<1xi32>) -> i32 {
// AFTER:   %extract = vector.extract %v[0] : i32 from vector<1xi32>
// AFTER:   return %extract : i32
// AFTER: }
