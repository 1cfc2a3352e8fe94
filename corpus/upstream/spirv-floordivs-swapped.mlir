// RUN: mlir-opt-22 %s --convert-index-to-spirv
// VERDICT: wrong-result
// DETAIL: result 0 is 1 in the source and 0 in the target
// PASS: convert-index-to-spirv
// PATTERN: (anonymous namespace)::ConvertIndexFloorDivSPattern on index.floordivs
// NEEDS: index.floordivs
// FUNCTION: case_2
// INPUT: %n: index = 2
// NATIVE: cannot-run
// NATIVE-SOURCE: 1
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The target gives 0 for a number divided by itself.
// ABOUT: The results for equal and for different signs are selected the wrong way round.
// IN: 19, 22
// KNOWN: #214770
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 2
// FORMAT: 1

module {
  func.func @case_2(%n: index) -> index {
    %floordivs = index.floordivs %n, %n
    return %floordivs : index
  }
  func.func @main() {
    %c2 = arith.constant 2 : index
    %call = func.call @case_2(%c2) : (index) -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_2(%n: index) -> index {
// BEFORE:   %floordivs = index.floordivs %n, %n
// BEFORE:   return %floordivs : index
// BEFORE: }

// AFTER: func.func @case_2(%n: index) -> index {
// AFTER:   %cast = builtin.unrealized_conversion_cast %n : index to i32
// AFTER:   %Constant = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// AFTER:   %Constant_2 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// AFTER:   %Constant_3 = "spirv.Constant"() <{value = -1 : i32}> : () -> i32
// AFTER:   %SLessThan = "spirv.SLessThan"(%cast, %Constant) : (i32, i32) -> i1
// AFTER:   %Select = "spirv.Select"(%SLessThan, %Constant_2, %Constant_3) : (i1, i32, i32) -> i32
// AFTER:   %ISub = "spirv.ISub"(%Select, %cast) : (i32, i32) -> i32
// AFTER:   %SDiv = "spirv.SDiv"(%ISub, %cast) : (i32, i32) -> i32
// AFTER:   %ISub_2 = "spirv.ISub"(%Constant_3, %SDiv) : (i32, i32) -> i32
// AFTER:   %SDiv_2 = "spirv.SDiv"(%cast, %cast) : (i32, i32) -> i32
// AFTER:   %SLessThan_2 = "spirv.SLessThan"(%cast, %Constant) : (i32, i32) -> i1
// AFTER:   %LogicalNotEqual = "spirv.LogicalNotEqual"(%SLessThan_2, %SLessThan) : (i1, i1) -> i1
// AFTER:   %INotEqual = "spirv.INotEqual"(%cast, %Constant) : (i32, i32) -> i1
// AFTER:   %LogicalAnd = "spirv.LogicalAnd"(%LogicalNotEqual, %INotEqual) : (i1, i1) -> i1
// AFTER:   %Select_2 = "spirv.Select"(%LogicalAnd, %SDiv_2, %ISub_2) : (i1, i32, i32) -> i32
// AFTER:   %cast_2 = builtin.unrealized_conversion_cast %Select_2 : i32 to index
// AFTER:   return %cast_2 : index
// AFTER: }
