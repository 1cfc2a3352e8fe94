// RUN: mlir-opt-22 %s --affine-simplify-structures
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: index arithmetic overflows; affine.apply at line 2 of @case_2225
// PASS: affine-simplify-structures
// CAUSE: IndexOverflow
// NEEDS: affine-division
// FUNCTION: case_2225
// INPUT: %n: index = 9223372036854775806
// NATIVE: shows-nothing
// NATIVE-SOURCE: 9223372036854775806
// NATIVE-TARGET: 9223372036854775806
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// READING: affine-overflow
// ABOUT: `mod` is flattened to a difference of products, which overflows sooner.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 2225
// FORMAT: 1

module {
  func.func @case_2225(%n: index) -> index {
    %apply = affine.apply affine_map<()[s0] -> (s0 + s0 mod 2)>()[%n]
    return %apply : index
  }
  func.func @main() {
    %c9223372036854775806 = arith.constant 9223372036854775806 : index
    %call = func.call @case_2225(%c9223372036854775806) : (index) -> index
    vector.print %call : index
    return
  }
}
