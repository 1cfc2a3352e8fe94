// RUN: mlir-opt-22 %s --convert-memref-to-spirv
// VERDICT: new-ub
// DETAIL: result 0 is 1 in the source and uninitialised in the target
// PASS: convert-memref-to-spirv
// PATTERN: (anonymous namespace)::IntLoadOpPattern on memref.load
// CAUSE: Poison
// NEEDS: nothing
// FUNCTION: case_643
// INPUT: %A: memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>> = 1
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// DISPUTED: It is a fault only if the pointer is to the start of the buffer, as it is for other ranks.
// ABOUT: An access to a memref of rank 0 ignores its offset, which accesses of all other ranks add.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 4, case 643
// FORMAT: 1

module {
  func.func @case_643(%A: memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>) -> i32 {
    %load = memref.load %A[] : memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>
    return %load : i32
  }
  memref.global "private" @input_0 : memref<i32> = dense<1>
  func.func @main() {
    %input_0 = memref.get_global @input_0 : memref<i32>
    %alloc = memref.alloc() : memref<4xi32, #spirv.storage_class<Workgroup>>
    %reinterpret_cast = memref.reinterpret_cast %alloc to offset : [3], sizes : [], strides : [] : memref<4xi32, #spirv.storage_class<Workgroup>> to memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>
    memref.copy %input_0, %reinterpret_cast : memref<i32> to memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>
    %call = func.call @case_643(%reinterpret_cast) : (memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>) -> i32
    vector.print %call : i32
    %load = memref.load %reinterpret_cast[] : memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>
    vector.print %load : i32
    return
  }
}

// BEFORE: func.func @case_643(%A: memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>) -> i32 {
// BEFORE:   %load = memref.load %A[] : memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>
// BEFORE:   return %load : i32
// BEFORE: }

// AFTER: func.func @case_643(%A: memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>>) -> i32 {
// AFTER:   %cast = builtin.unrealized_conversion_cast %A : memref<i32, strided<[], offset: 3>, #spirv.storage_class<Workgroup>> to !spirv.ptr<!spirv.struct<(!spirv.array<1 x i32>)>, Workgroup>
// AFTER:   %Constant = "spirv.Constant"() <{value = 0 : i32}> : () -> i32
// AFTER:   %AccessChain = "spirv.AccessChain"(%cast, %Constant, %Constant) : (!spirv.ptr<!spirv.struct<(!spirv.array<1 x i32>)>, Workgroup>, i32, i32) -> !spirv.ptr<i32, Workgroup>
// AFTER:   %Load = "spirv.Load"(%AccessChain) : (!spirv.ptr<i32, Workgroup>) -> i32
// AFTER:   return %Load : i32
// AFTER: }
