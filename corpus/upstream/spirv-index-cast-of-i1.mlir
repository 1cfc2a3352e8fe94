// RUN: mlir-opt-22 %s --convert-arith-to-spirv
// VERDICT: wrong-result
// DETAIL: result 0 is -1 in the source and 1 in the target
// PASS: convert-arith-to-spirv
// PATTERN: (anonymous namespace)::IndexCastI1IndexPattern on arith.index_cast
// NEEDS: arith.index_cast
// FUNCTION: case_1095
// INPUT: %cond: i1 = 1
// NATIVE: cannot-run
// NATIVE-SOURCE: 18446744073709551615
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target selects 1 for `true`, where sign extension gives -1.
// ABOUT: `arith.index_cast` of an `i1` is extended with zeros, and not with its sign.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 1095
// FORMAT: 1

module {
  func.func @case_1095(%cond: i1) -> index {
    %index_cast = arith.index_cast %cond : i1 to index
    return %index_cast : index
  }
  func.func @main() {
    %true = arith.constant true
    %call = func.call @case_1095(%true) : (i1) -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_1095(%cond: i1) -> index {
// BEFORE:   %index_cast = arith.index_cast %cond : i1 to index
// BEFORE:   return %index_cast : index
// BEFORE: }

// AFTER: func.func @case_1095(%cond: i1) -> index {
// AFTER:   %Constant = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// AFTER:   %Constant_2 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// AFTER:   %Select = "spirv.Select"(%cond, %Constant_2, %Constant) : (i1, i32, i32) -> i32
// AFTER:   %cast = builtin.unrealized_conversion_cast %Select : i32 to index
// AFTER:   return %cast : index
// AFTER: }
