// RUN: mlir-opt-22 %s --convert-index-to-llvm
// VERDICT: new-ub
// DETAIL: in the target, undefined behaviour: signed division of the smallest integer by -1; llvm.sdiv at line 13 of @case_130805
// PASS: convert-index-to-llvm
// PATTERN: (anonymous namespace)::ConvertIndexCeilDivS on index.ceildivs
// CAUSE: DivisionOverflow
// NEEDS: index.ceildivs
// FUNCTION: case_130805
// NATIVE: shows-nothing
// NATIVE-SOURCE: 9223372036854775809
// NATIVE-TARGET: 9223372036854775809
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: For the largest index and -1 the target divides the smallest index by -1, which LLVM leaves undefined.
// ABOUT: Both candidate quotients are computed, and the unused one overflows.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 130805
// FORMAT: 1

module {
  func.func @case_130805() -> index {
    %c9223372036854775807 = arith.constant 9223372036854775807 : index
    %c-2 = arith.constant -2 : index
    %c2 = arith.constant 2 : index
    %ceildivs = index.ceildivs %c-2, %c2
    %ceildivs_2 = index.ceildivs %c9223372036854775807, %ceildivs
    return %ceildivs_2 : index
  }
  func.func @main() {
    %call = func.call @case_130805() : () -> index
    vector.print %call : index
    return
  }
}

// BEFORE: func.func @case_130805() -> index {
// BEFORE:   %c9223372036854775807 = arith.constant 9223372036854775807 : index
// BEFORE:   %c-2 = arith.constant -2 : index
// BEFORE:   %c2 = arith.constant 2 : index
// BEFORE:   %constant = llvm.mlir.constant(-1 : i64) : i64
// BEFORE:   %cast = builtin.unrealized_conversion_cast %constant : i64 to index
// BEFORE:   %ceildivs = index.ceildivs %c9223372036854775807, %cast
// BEFORE:   return %ceildivs : index
// BEFORE: }

// AFTER: func.func @case_130805() -> index {
// AFTER:   %c9223372036854775807 = arith.constant 9223372036854775807 : index
// AFTER:   %cast = builtin.unrealized_conversion_cast %c9223372036854775807 : index to i64
// AFTER:   %c-2 = arith.constant -2 : index
// AFTER:   %c2 = arith.constant 2 : index
// AFTER:   %constant = llvm.mlir.constant(-1 : i64) : i64
// AFTER:   %constant_2 = llvm.mlir.constant(0 : i64) : i64
// AFTER:   %constant_3 = llvm.mlir.constant(1 : i64) : i64
// AFTER:   %constant_4 = llvm.mlir.constant(-1 : i64) : i64
// AFTER:   %icmp = llvm.icmp "sgt" %constant, %constant_2 : i64
// AFTER:   %select = llvm.select %icmp, %constant_4, %constant_3 : i1, i64
// AFTER:   %add = llvm.add %cast, %select : i64
// AFTER:   %sdiv = llvm.sdiv %add, %constant : i64
// AFTER:   %add_2 = llvm.add %sdiv, %constant_3 : i64
// AFTER:   %sub = llvm.sub %constant_2, %cast : i64
// AFTER:   %sdiv_2 = llvm.sdiv %sub, %constant : i64
// AFTER:   %sub_2 = llvm.sub %constant_2, %sdiv_2 : i64
// AFTER:   %icmp_2 = llvm.icmp "sgt" %cast, %constant_2 : i64
// AFTER:   %icmp_3 = llvm.icmp "eq" %icmp_2, %icmp : i1
// AFTER:   %icmp_4 = llvm.icmp "ne" %cast, %constant_2 : i64
// AFTER:   %and = llvm.and %icmp_3, %icmp_4 : i1
// AFTER:   %select_2 = llvm.select %and, %add_2, %sub_2 : i1, i64
// AFTER:   %cast_2 = builtin.unrealized_conversion_cast %select_2 : i64 to index
// AFTER:   return %cast_2 : index
// AFTER: }
