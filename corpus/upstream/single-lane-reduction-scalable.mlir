// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: result 0 is 2 in the source and 1 in the target
// WHY: this is with a vscale of 2
// WHY: the source gets result 0 from vector.reduction at line 5 of @case_64174; the target gets it from vector.extract at line 5 of @case_64174
// PASS: transform.apply_patterns.canonicalization
// EFFECT: other-value
// NEEDS: vector.reduction vector.transfer_read
// FUNCTION: case_64174
// INPUT: %A: memref<2xi32> = [1, 2]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2 the second lane holds the maximum.
// ABOUT: A reduction of `vector<[1]xT>` becomes an extraction of its first lane.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 64174
// FORMAT: 1

module {
  func.func @case_64174(%A: memref<2xi32>) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %read = vector.transfer_read %A[%c0], %c0_i32 : memref<2xi32>, vector<[1]xi32>
    %reduction = vector.reduction <maxui>, %read : vector<[1]xi32> into i32
    return %reduction : i32
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_64174"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.apply_patterns.canonicalization"} {
      ^bb0(%function: !transform.any_op):
        transform.apply_patterns to %function {
          transform.apply_patterns.canonicalization
        } : !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<2xi32> = dense<[1, 2]>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<2xi32>
    %call = func.call @case_64174(%input_0) : (memref<2xi32>) -> i32
    vector.print %call : i32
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
