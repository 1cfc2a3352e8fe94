// RUN: mlir-opt-22 %s --convert-math-to-spirv
// VERDICT: new-ub
// DETAIL: result 0 is inf in the source and poison in the target
// PASS: convert-math-to-spirv
// PATTERN: (anonymous namespace)::PowFOpPattern on math.powf
// CAUSE: Poison
// NEEDS: math.powf
// FUNCTION: case_1
// NATIVE: cannot-run
// NATIVE-SOURCE: 2139095040
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// DISPUTED: It is a fault only if that conversion may do more than give some number.
// ABOUT: The exponent is converted to an `i32` to see whether it is odd, even if it does not fit.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 1
// FORMAT: 1

module {
  func.func @case_1() -> f32 {
    %cst = arith.constant 0x7F800000 : f32
    %powf = math.powf %cst, %cst : f32
    return %powf : f32
  }
  func.func @main() {
    %call = func.call @case_1() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_1() -> f32 {
// BEFORE:   %cst = arith.constant 0x7F800000 : f32
// BEFORE:   %powf = math.powf %cst, %cst : f32
// BEFORE:   return %powf : f32
// BEFORE: }

// AFTER: func.func @case_1() -> f32 {
// AFTER:   %cst = arith.constant 0x7F800000 : f32
// AFTER:   %Constant = "spirv.Constant"() <{value = 0.0 : f32}> : () -> f32
// AFTER:   %FOrdLessThan = "spirv.FOrdLessThan"(%cst, %Constant) : (f32, f32) -> i1
// AFTER:   %Constant_2 = "spirv.Constant"() <{value = 1.0 : f32}> : () -> f32
// AFTER:   %FRem = "spirv.FRem"(%cst, %Constant_2) : (f32, f32) -> f32
// AFTER:   %FOrdNotEqual = "spirv.FOrdNotEqual"(%FRem, %Constant) : (f32, f32) -> i1
// AFTER:   %LogicalAnd = "spirv.LogicalAnd"(%FOrdNotEqual, %FOrdLessThan) : (i1, i1) -> i1
// AFTER:   %Constant_3 = "spirv.Constant"() <{value = 0x7FC00000 : f32}> : () -> f32
// AFTER:   %Select = "spirv.Select"(%LogicalAnd, %Constant_3, %cst) : (i1, f32, f32) -> f32
// AFTER:   %FAbs = "spirv.GL.FAbs"(%Select) : (f32) -> f32
// AFTER:   %ConvertFToS = "spirv.ConvertFToS"(%cst) : (f32) -> i32
// AFTER:   %Constant_4 = "spirv.Constant"() <{value = 1 : i32}> : () -> i32
// AFTER:   %BitwiseAnd = "spirv.BitwiseAnd"(%ConvertFToS, %Constant_4) : (i32, i32) -> i32
// AFTER:   %IEqual = "spirv.IEqual"(%BitwiseAnd, %Constant_4) : (i32, i32) -> i1
// AFTER:   %Pow = "spirv.GL.Pow"(%FAbs, %cst) : (f32, f32) -> f32
// AFTER:   %FNegate = "spirv.FNegate"(%Pow) : (f32) -> f32
// AFTER:   %LogicalAnd_2 = "spirv.LogicalAnd"(%FOrdLessThan, %IEqual) : (i1, i1) -> i1
// AFTER:   %Select_2 = "spirv.Select"(%LogicalAnd_2, %FNegate, %Pow) : (i1, f32, f32) -> f32
// AFTER:   return %Select_2 : f32
// AFTER: }
