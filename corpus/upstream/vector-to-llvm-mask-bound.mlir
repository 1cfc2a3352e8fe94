// RUN: mlir-opt-22 %s --convert-vector-to-llvm
// VERDICT: wrong-result
// DETAIL: element [0] of result 0 is 1 in the source and 0 in the target
// WHY: the source gets result 0 from vector.gather at line 6 of @case_51500; the target gets it from llvm.intr.masked.gather at line 17 of @case_51500
// WHY: the source reads %A[0, 0] once, and the target never reads it: the target leaves out the source's vector.gather at line 6 of @case_51500
// PASS: convert-vector-to-llvm
// PATTERN: (anonymous namespace)::VectorCreateMaskOpConversion on vector.create_mask
// EFFECT: lost-iteration
// NEEDS: vector.create_mask vector.gather
// FUNCTION: case_51500
// INPUT: %A: memref<1x1xi32> = [[1]], %n: index = 6903639020271087576
// NATIVE: source-differs
// NATIVE-SOURCE: ( 0 ) 1
// NATIVE-TARGET: ( 0 ) 1
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: The bound is far above 1, so the lane is active. The lowering turns it off.
// ABOUT: The bound of a mask is truncated to 32 bits before it is compared.
// IN: 19, 22
// KNOWN: set
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 51500
// FORMAT: 1

module {
  func.func @case_51500(%A: memref<1x1xi32>, %n: index) -> vector<1xi32> {
    %c0 = arith.constant 0 : index
    %cst = arith.constant dense<0> : vector<1xi32>
    %cst_2 = arith.constant dense<0> : vector<1xindex>
    %create_mask = vector.create_mask %n : vector<1xi1>
    %gather = vector.gather %A[%c0, %c0] [%cst_2], %create_mask, %cst : memref<1x1xi32>, vector<1xindex>, vector<1xi1>, vector<1xi32> into vector<1xi32>
    return %gather : vector<1xi32>
  }
  memref.global "private" @input_0 : memref<1x1xi32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<1x1xi32>
    %c6903639020271087576 = arith.constant 6903639020271087576 : index
    %call = func.call @case_51500(%input_0, %c6903639020271087576) : (memref<1x1xi32>, index) -> vector<1xi32>
    vector.print %call : vector<1xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c1_3 = arith.constant 1 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c1_3 step %c1 {
        %load = memref.load %input_0[%i, %j] : memref<1x1xi32>
        vector.print %load : i32
      }
    }
    return
  }
}

// BEFORE: func.func @case_51500(%A: memref<1x1xi32>, %n: index) -> vector<1xi32> {
// BEFORE:   %c0 = arith.constant 0 : index
// BEFORE:   %cst = arith.constant dense<0> : vector<1xi32>
// BEFORE:   %cst_2 = arith.constant dense<0> : vector<1xindex>
// BEFORE:   %create_mask = vector.create_mask %n : vector<1xi1>
// BEFORE:   %gather = vector.gather %A[%c0, %c0] [%cst_2], %create_mask, %cst : memref<1x1xi32>, vector<1xindex>, vector<1xi1>, vector<1xi32> into vector<1xi32>
// BEFORE:   return %gather : vector<1xi32>
// BEFORE: }

// AFTER: func.func @case_51500(%A: memref<1x1xi32>, %n: index) -> vector<1xi32> {
// AFTER:   %c0 = arith.constant 0 : index
// AFTER:   %cst = arith.constant dense<0> : vector<1xi32>
// AFTER:   %cst_2 = arith.constant dense<0> : vector<1xindex>
// AFTER:   %index_cast = arith.index_cast %n : index to i32
// AFTER:   %broadcast = vector.broadcast %index_cast : i32 to vector<1xi32>
// AFTER:   %cmpi = arith.cmpi sgt, %broadcast, %cst : vector<1xi32>
// AFTER:   %gather = vector.gather %A[%c0, %c0] [%cst_2], %cmpi, %cst : memref<1x1xi32>, vector<1xindex>, vector<1xi1>, vector<1xi32> into vector<1xi32>
// AFTER:   return %gather : vector<1xi32>
// AFTER: }
