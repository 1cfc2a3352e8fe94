// RUN: mlir-opt-22 %s --convert-vector-to-spirv
// VERDICT: wrong-result
// DETAIL: result 0 is NaN in the source and 12.414227 in the target
// WHY: the source gets result 0 from vector.reduction at line 3 of @case_335; the target gets it from spirv.GL.FMax at line 8 of @case_335
// PASS: convert-vector-to-spirv
// PATTERN: (anonymous namespace)::VectorReductionFloatMinMax<mlir::spirv::GLFMaxOp, mlir::spirv::GLFMinOp> on vector.reduction
// EFFECT: other-value
// NEEDS: vector.reduction
// FUNCTION: case_335
// INPUT: %v: vector<3xf32> = [1.0, 12.414227, NaN]
// NATIVE: cannot-run
// NATIVE-SOURCE: -1
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: `GL.FMax` may return either operand if one is a NaN.
// ABOUT: `maximumf` and `minimumf` become ops that need not return a NaN operand.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 335
// FORMAT: 1

module {
  func.func @case_335(%v: vector<3xf32>) -> f32 {
    %cst = arith.constant 0.0 : f32
    %reduction = vector.reduction <maximumf>, %v, %cst : vector<3xf32> into f32
    return %reduction : f32
  }
  func.func @main() {
    %cst = arith.constant dense<[1.0, 12.414227, 0x7FC00000]> : vector<3xf32>
    %call = func.call @case_335(%cst) : (vector<3xf32>) -> f32
    %c-1_i32 = arith.constant -1 : i32
    %cmpf = arith.cmpf uno, %call, %call : f32
    %bitcast = arith.bitcast %call : f32 to i32
    %select = arith.select %cmpf, %c-1_i32, %bitcast : i32
    vector.print %select : i32
    return
  }
}

// BEFORE: func.func @case_335(%v: vector<3xf32>) -> f32 {
// BEFORE:   %cst = arith.constant 0.0 : f32
// BEFORE:   %reduction = vector.reduction <maximumf>, %v, %cst : vector<3xf32> into f32
// BEFORE:   return %reduction : f32
// BEFORE: }

// AFTER: func.func @case_335(%v: vector<3xf32>) -> f32 {
// AFTER:   %cst = arith.constant 0.0 : f32
// AFTER:   %CompositeExtract = spirv.CompositeExtract %v [0 : i32] : vector<3xf32>
// AFTER:   %CompositeExtract_2 = spirv.CompositeExtract %v [1 : i32] : vector<3xf32>
// AFTER:   %CompositeExtract_3 = spirv.CompositeExtract %v [2 : i32] : vector<3xf32>
// AFTER:   %FMax = "spirv.GL.FMax"(%CompositeExtract, %CompositeExtract_2) : (f32, f32) -> f32
// AFTER:   %FMax_2 = "spirv.GL.FMax"(%FMax, %CompositeExtract_3) : (f32, f32) -> f32
// AFTER:   %FMax_3 = "spirv.GL.FMax"(%FMax_2, %cst) : (f32, f32) -> f32
// AFTER:   return %FMax_3 : f32
// AFTER: }
