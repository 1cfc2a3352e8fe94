// RUN: mlir-opt-22 %s --arith-emulate-wide-int=widest-int-supported=32
// VERDICT: wrong-result
// DETAIL: result 0 is 3623878656 in the source and -671088640 in the target
// WHY: the source gets result 0 from arith.index_cast at line 4 of @case_16610; the target gets it from arith.index_cast at line 5 of @case_16610
// PASS: arith-emulate-wide-int
// EFFECT: other-value
// NEEDS: arith.index_cast arith.shli
// FUNCTION: case_16610
// NATIVE: confirms
// NATIVE-SOURCE: 3623878656
// NATIVE-TARGET: 18446744073038462976
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// READING: narrow-index
// ABOUT: Only the low half of an emulated integer reaches an `index`.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 16610
// FORMAT: 1

module {
  func.func @case_16610() -> index {
    %c27_i64 = arith.constant 27 : i64
    %shli = arith.shli %c27_i64, %c27_i64 : i64
    %index_cast = arith.index_cast %shli : i64 to index
    return %index_cast : index
  }
  func.func @main() {
    %call = func.call @case_16610() : () -> index
    vector.print %call : index
    return
  }
}
