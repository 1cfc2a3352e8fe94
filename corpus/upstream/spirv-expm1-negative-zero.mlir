// RUN: mlir-opt-22 %s --convert-math-to-spirv
// VERDICT: wrong-result
// DETAIL: result 0 is -0.0 in the source and 0.0 in the target
// PASS: convert-math-to-spirv
// PATTERN: (anonymous namespace)::ExpM1OpPattern<mlir::spirv::GLExpOp> on math.expm1
// NEEDS: math.expm1
// FUNCTION: case_87
// NATIVE: cannot-run
// NATIVE-SOURCE: -2147483648
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// DISPUTED: It is a fault only where the sign of a zero counts, and Vulkan need not keep it.
// ABOUT: `expm1` and `log1p` are computed by adding 1, which loses the sign of a zero.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 87
// FORMAT: 1

module {
  func.func @case_87() -> f32 {
    %cst = arith.constant -0.0 : f32
    %expm1 = math.expm1 %cst : f32
    return %expm1 : f32
  }
  func.func @main() {
    %call = func.call @case_87() : () -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_87() -> f32 {
// BEFORE:   %cst = arith.constant -0.0 : f32
// BEFORE:   %expm1 = math.expm1 %cst : f32
// BEFORE:   return %expm1 : f32
// BEFORE: }

// AFTER: func.func @case_87() -> f32 {
// AFTER:   %cst = arith.constant -0.0 : f32
// AFTER:   %Exp = "spirv.GL.Exp"(%cst) : (f32) -> f32
// AFTER:   %Constant = "spirv.Constant"() <{value = 1.0 : f32}> : () -> f32
// AFTER:   %FSub = "spirv.FSub"(%Exp, %Constant) : (f32, f32) -> f32
// AFTER:   return %FSub : f32
// AFTER: }
