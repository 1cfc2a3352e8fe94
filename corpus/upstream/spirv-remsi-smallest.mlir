// RUN: mlir-opt-22 %s --convert-arith-to-spirv
// VERDICT: wrong-result
// DETAIL: result 0 is -2 in the source and 2 in the target
// PASS: convert-arith-to-spirv
// PATTERN: (anonymous namespace)::RemSIOpCLPattern on arith.remsi
// NEEDS: arith.remsi
// FUNCTION: case_34
// INPUT: %x: i32 = 3
// NATIVE: cannot-run
// NATIVE-SOURCE: -2
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: -2^31 leaves -2 when divided by 3, and the target selects +2.
// ABOUT: A dividend counts as positive if it equals its absolute value, which the smallest integer does too.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 34
// FORMAT: 1

module {
  func.func @case_34(%x: i32) -> i32 {
    %c-2147483648_i32 = arith.constant -2147483648 : i32
    %remsi = arith.remsi %c-2147483648_i32, %x : i32
    return %remsi : i32
  }
  func.func @main() {
    %c3_i32 = arith.constant 3 : i32
    %call = func.call @case_34(%c3_i32) : (i32) -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_34(%x: i32) -> i32 {
// BEFORE:   %Constant = "spirv.Constant"() <{value = -2147483648 : i32}> : () -> i32
// BEFORE:   %remsi = arith.remsi %Constant, %x : i32
// BEFORE:   return %remsi : i32
// BEFORE: }

// AFTER: func.func @case_34(%x: i32) -> i32 {
// AFTER:   %Constant = "spirv.Constant"() <{value = -2147483648 : i32}> : () -> i32
// AFTER:   %SAbs = "spirv.GL.SAbs"(%Constant) : (i32) -> i32
// AFTER:   %SAbs_2 = "spirv.GL.SAbs"(%x) : (i32) -> i32
// AFTER:   %UMod = "spirv.UMod"(%SAbs, %SAbs_2) : (i32, i32) -> i32
// AFTER:   %IEqual = "spirv.IEqual"(%Constant, %SAbs) : (i32, i32) -> i1
// AFTER:   %SNegate = "spirv.SNegate"(%UMod) : (i32) -> i32
// AFTER:   %Select = "spirv.Select"(%IEqual, %UMod, %SNegate) : (i1, i32, i32) -> i32
// AFTER:   return %Select : i32
// AFTER: }
