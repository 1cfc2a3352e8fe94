// RUN: mlir-opt-22 %s --convert-vector-to-llvm
// VERDICT: new-ub
// DETAIL: result 0 is 0 in the source and poison in the target
// WHY: this is with a vscale of 2
// WHY: the source gets result 0 from vector.reduction at line 3 of @case_25020; the target gets it from llvm.intr.vector.reduce.mul at line 5 of @case_25020
// PASS: convert-vector-to-llvm
// PATTERN: (anonymous namespace)::VectorBroadcastScalarToLowRankLowering on vector.broadcast
// CAUSE: Poison
// EFFECT: other-value
// NEEDS: vector.broadcast vector.reduction
// FUNCTION: case_25020
// INPUT: %x: i32 = 0
// NATIVE: shows-nothing
// NATIVE-SOURCE: 0
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: With a vscale of 2 the second lane of the target is poison.
// ABOUT: A broadcast to `vector<[1]xT>` sets only the first lane.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 25020
// FORMAT: 1

module {
  func.func @case_25020(%x: i32) -> i32 {
    %broadcast = vector.broadcast %x : i32 to vector<[1]xi32>
    %reduction = vector.reduction <mul>, %broadcast : vector<[1]xi32> into i32
    return %reduction : i32
  }
  func.func @main() {
    %c0_i32 = arith.constant 0 : i32
    %call = func.call @case_25020(%c0_i32) : (i32) -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_25020(%x: i32) -> i32 {
// BEFORE:   %broadcast = vector.broadcast %x : i32 to vector<[1]xi32>
// BEFORE:   %reduction = vector.reduction <mul>, %broadcast : vector<[1]xi32> into i32
// BEFORE:   return %reduction : i32
// BEFORE: }

// AFTER: func.func @case_25020(%x: i32) -> i32 {
// AFTER:   %poison = llvm.mlir.poison : vector<[1]xi32>
// AFTER:   %constant = llvm.mlir.constant(0 : i32) : i32
// AFTER:   %insertelement = llvm.insertelement %x, %poison[%constant : i32] : vector<[1]xi32>
// AFTER:   %reduction = vector.reduction <mul>, %insertelement : vector<[1]xi32> into i32
// AFTER:   return %reduction : i32
// AFTER: }
