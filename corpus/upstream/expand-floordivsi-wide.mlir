// RUN: mlir-opt-22 %s --arith-expand
// VERDICT: wrong-result
// DETAIL: result 0 is -1 in the source and 0 in the target
// PASS: arith-expand
// PATTERN: (anonymous namespace)::FloorDivSIOpConverter on arith.floordivsi
// EFFECT: other-value
// NEEDS: arith.extsi arith.floordivsi arith.shrui arith.trunci
// FUNCTION: case_16486
// NATIVE: confirms
// NATIVE-SOURCE: -1
// NATIVE-TARGET: 0
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: In a type of more than 64 bits, the constant -1 gets only 64 ones.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 16486
// FORMAT: 1

module {
  func.func @case_16486() -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %extsi = arith.extsi %c1_i32 : i32 to i256
    %cst = arith.constant -9223372036854775808 : i256
    %floordivsi = arith.floordivsi %extsi, %cst : i256
    %cst_2 = arith.constant 192 : i256
    %shrui = arith.shrui %floordivsi, %cst_2 : i256
    %trunci = arith.trunci %shrui : i256 to i32
    return %trunci : i32
  }
  func.func @main() {
    %call = func.call @case_16486() : () -> i32
    vector.print %call : i32
    return
  }
}

// BEFORE: func.func @case_16486() -> i32 {
// BEFORE:   %c1_i32 = arith.constant 1 : i32
// BEFORE:   %extsi = arith.extsi %c1_i32 : i32 to i256
// BEFORE:   %cst = arith.constant -9223372036854775808 : i256
// BEFORE:   %floordivsi = arith.floordivsi %extsi, %cst : i256
// BEFORE:   %cst_2 = arith.constant 192 : i256
// BEFORE:   %shrui = arith.shrui %floordivsi, %cst_2 : i256
// BEFORE:   %trunci = arith.trunci %shrui : i256 to i32
// BEFORE:   return %trunci : i32
// BEFORE: }

// AFTER: func.func @case_16486() -> i32 {
// AFTER:   %c1_i32 = arith.constant 1 : i32
// AFTER:   %extsi = arith.extsi %c1_i32 : i32 to i256
// AFTER:   %cst = arith.constant -9223372036854775808 : i256
// AFTER:   %divsi = arith.divsi %extsi, %cst : i256
// AFTER:   %muli = arith.muli %divsi, %cst : i256
// AFTER:   %cmpi = arith.cmpi ne, %extsi, %muli : i256
// AFTER:   %cst_2 = arith.constant 0 : i256
// AFTER:   %cmpi_2 = arith.cmpi slt, %extsi, %cst_2 : i256
// AFTER:   %cmpi_3 = arith.cmpi slt, %cst, %cst_2 : i256
// AFTER:   %cmpi_4 = arith.cmpi ne, %cmpi_2, %cmpi_3 : i1
// AFTER:   %andi = arith.andi %cmpi, %cmpi_4 : i1
// AFTER:   %cst_3 = arith.constant 18446744073709551615 : i256
// AFTER:   %addi = arith.addi %divsi, %cst_3 : i256
// AFTER:   %select = arith.select %andi, %addi, %divsi : i256
// AFTER:   %cst_4 = arith.constant 192 : i256
// AFTER:   %shrui = arith.shrui %select, %cst_4 : i256
// AFTER:   %trunci = arith.trunci %shrui : i256 to i32
// AFTER:   return %trunci : i32
// AFTER: }
