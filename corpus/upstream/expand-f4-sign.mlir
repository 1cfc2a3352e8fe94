// RUN: mlir-opt-22 %s --arith-expand=include-f4e2m1
// VERDICT: wrong-result
// DETAIL: element [2, 1] of result 0 is -7 in the source and 1 in the target
// WHY: the source gets result 0 from arith.bitcast at line 5 of @case_201960; the target gets it from arith.bitcast at line 61 of @case_201960
// PASS: arith-expand
// PATTERN: (anonymous namespace)::F4E2M1TruncFOpConverter on arith.truncf
// EFFECT: other-value
// NEEDS: arith.bitcast arith.minnumf arith.truncf {include-f4e2m1}
// FUNCTION: case_201960
// INPUT: %A: tensor<3x2xf32> = [[NaN, -9.0], [-9.6875, 14.0], [12.0, -0.34960938]]
// NATIVE: cannot-run
// NATIVE-SOURCE: (not run)
// NATIVE-TARGET: (not run)
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ARGUMENT: -0.35 rounds to -0.5, and the target gives +0.5.
// ABOUT: The truncation to `f4E2M1FN` loses the sign.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 201960
// FORMAT: 1

module {
  func.func @case_201960(%A: tensor<3x2xf32>) -> tensor<3x2xi4> {
    %cst = arith.constant dense<0.0> : tensor<3x2xf32>
    %minnumf = arith.minnumf %A, %cst : tensor<3x2xf32>
    %truncf = arith.truncf %minnumf : tensor<3x2xf32> to tensor<3x2xf4E2M1FN>
    %bitcast = arith.bitcast %truncf : tensor<3x2xf4E2M1FN> to tensor<3x2xi4>
    return %bitcast : tensor<3x2xi4>
  }
  func.func @main() {
    %cst = arith.constant dense<[[0x7FC00000, -9.0], [-9.6875, 14.0], [12.0, -0.34960938]]> : tensor<3x2xf32>
    %call = func.call @case_201960(%cst) : (tensor<3x2xf32>) -> tensor<3x2xi4>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c3 step %c1 {
      scf.for %j = %c0 to %c2 step %c1 {
        %extract = tensor.extract %call[%i, %j] : tensor<3x2xi4>
        vector.print %extract : i4
      }
    }
    return
  }
}

// BEFORE: func.func @case_201960(%A: tensor<3x2xf32>) -> tensor<3x2xi4> {
// BEFORE:   %cst = arith.constant dense<0.0> : tensor<3x2xf32>
// BEFORE:   %cmpf = arith.cmpf ult, %A, %cst : tensor<3x2xf32>
// BEFORE:   %select = arith.select %cmpf, %A, %cst : tensor<3x2xi1>, tensor<3x2xf32>
// BEFORE:   %cmpf_2 = arith.cmpf uno, %A, %A : tensor<3x2xf32>
// BEFORE:   %select_2 = arith.select %cmpf_2, %cst, %select : tensor<3x2xi1>, tensor<3x2xf32>
// BEFORE:   %truncf = arith.truncf %select_2 : tensor<3x2xf32> to tensor<3x2xf4E2M1FN>
// BEFORE:   %bitcast = arith.bitcast %truncf : tensor<3x2xf4E2M1FN> to tensor<3x2xi4>
// BEFORE:   return %bitcast : tensor<3x2xi4>
// BEFORE: }

// AFTER: func.func @case_201960(%A: tensor<3x2xf32>) -> tensor<3x2xi4> {
// AFTER:   %cst = arith.constant dense<0.0> : tensor<3x2xf32>
// AFTER:   %cmpf = arith.cmpf ult, %A, %cst : tensor<3x2xf32>
// AFTER:   %select = arith.select %cmpf, %A, %cst : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %cmpf_2 = arith.cmpf uno, %A, %A : tensor<3x2xf32>
// AFTER:   %select_2 = arith.select %cmpf_2, %cst, %select : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %cst_2 = arith.constant dense<1> : tensor<3x2xi4>
// AFTER:   %cst_3 = arith.constant dense<3> : tensor<3x2xi4>
// AFTER:   %cst_4 = arith.constant dense<22> : tensor<3x2xi32>
// AFTER:   %cst_5 = arith.constant dense<0> : tensor<3x2xi8>
// AFTER:   %cst_6 = arith.constant dense<-1> : tensor<3x2xi8>
// AFTER:   %cst_7 = arith.constant dense<0> : tensor<3x2xi32>
// AFTER:   %cst_8 = arith.constant dense<6.0> : tensor<3x2xf32>
// AFTER:   %cst_9 = arith.constant dense<-6.0> : tensor<3x2xf32>
// AFTER:   %cmpf_3 = arith.cmpf ult, %select_2, %cst_8 : tensor<3x2xf32>
// AFTER:   %select_3 = arith.select %cmpf_3, %select_2, %cst_8 : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %cmpf_4 = arith.cmpf uno, %select_2, %select_2 : tensor<3x2xf32>
// AFTER:   %select_4 = arith.select %cmpf_4, %cst_8, %select_3 : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %cmpf_5 = arith.cmpf ugt, %select_4, %cst_9 : tensor<3x2xf32>
// AFTER:   %select_5 = arith.select %cmpf_5, %select_4, %cst_9 : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %cmpf_6 = arith.cmpf uno, %select_4, %select_4 : tensor<3x2xf32>
// AFTER:   %select_6 = arith.select %cmpf_6, %cst_9, %select_5 : tensor<3x2xi1>, tensor<3x2xf32>
// AFTER:   %bitcast = arith.bitcast %select_6 : tensor<3x2xf32> to tensor<3x2xi32>
// AFTER:   %cst_10 = arith.constant dense<31> : tensor<3x2xi32>
// AFTER:   %shrui = arith.shrui %bitcast, %cst_10 : tensor<3x2xi32>
// AFTER:   %trunci = arith.trunci %shrui : tensor<3x2xi32> to tensor<3x2xi4>
// AFTER:   %shli = arith.shli %trunci, %cst_3 : tensor<3x2xi4>
// AFTER:   %cst_11 = arith.constant dense<126> : tensor<3x2xi32>
// AFTER:   %cst_12 = arith.constant dense<23> : tensor<3x2xi32>
// AFTER:   %shrui_2 = arith.shrui %bitcast, %cst_12 : tensor<3x2xi32>
// AFTER:   %subi = arith.subi %shrui_2, %cst_11 : tensor<3x2xi32>
// AFTER:   %trunci_2 = arith.trunci %subi : tensor<3x2xi32> to tensor<3x2xi4>
// AFTER:   %shli_2 = arith.shli %trunci_2, %cst_2 : tensor<3x2xi4>
// AFTER:   %addi = arith.addi %shli, %shli_2 : tensor<3x2xi4>
// AFTER:   %cst_13 = arith.constant dense<4194304> : tensor<3x2xi32>
// AFTER:   %andi = arith.andi %bitcast, %cst_13 : tensor<3x2xi32>
// AFTER:   %shrui_3 = arith.shrui %andi, %cst_4 : tensor<3x2xi32>
// AFTER:   %trunci_3 = arith.trunci %shrui_3 : tensor<3x2xi32> to tensor<3x2xi4>
// AFTER:   %addi_2 = arith.addi %addi, %trunci_3 : tensor<3x2xi4>
// AFTER:   %cst_14 = arith.constant dense<8388607> : tensor<3x2xi32>
// AFTER:   %trunci_4 = arith.trunci %subi : tensor<3x2xi32> to tensor<3x2xi8>
// AFTER:   %cmpi = arith.cmpi sle, %trunci_4, %cst_5 : tensor<3x2xi8>
// AFTER:   %cmpi_2 = arith.cmpi eq, %trunci_4, %cst_6 : tensor<3x2xi8>
// AFTER:   %andi_2 = arith.andi %bitcast, %cst_14 : tensor<3x2xi32>
// AFTER:   %cmpi_3 = arith.cmpi ugt, %andi_2, %cst_7 : tensor<3x2xi32>
// AFTER:   %andi_3 = arith.andi %cmpi_2, %cmpi_3 : tensor<3x2xi1>
// AFTER:   %cmpi_4 = arith.cmpi eq, %trunci_4, %cst_5 : tensor<3x2xi8>
// AFTER:   %cst_15 = arith.constant dense<-1> : tensor<3x2xi4>
// AFTER:   %cst_16 = arith.constant dense<0> : tensor<3x2xi4>
// AFTER:   %select_7 = arith.select %cmpi, %cst_15, %addi_2 : tensor<3x2xi1>, tensor<3x2xi4>
// AFTER:   %select_8 = arith.select %andi_3, %cst_16, %select_7 : tensor<3x2xi1>, tensor<3x2xi4>
// AFTER:   %select_9 = arith.select %cmpi_4, %addi_2, %select_8 : tensor<3x2xi1>, tensor<3x2xi4>
// AFTER:   %cst_17 = arith.constant dense<4194303> : tensor<3x2xi32>
// AFTER:   %cst_18 = arith.constant dense<2097152> : tensor<3x2xi32>
// AFTER:   %andi_4 = arith.andi %bitcast, %cst_17 : tensor<3x2xi32>
// AFTER:   %cmpi_5 = arith.cmpi uge, %andi_4, %cst_18 : tensor<3x2xi32>
// AFTER:   %ori = arith.ori %cmpi_5, %cmpi : tensor<3x2xi1>
// AFTER:   %addi_3 = arith.addi %select_9, %cst_2 : tensor<3x2xi4>
// AFTER:   %select_10 = arith.select %ori, %addi_3, %select_9 : tensor<3x2xi1>, tensor<3x2xi4>
// AFTER:   %bitcast_2 = arith.bitcast %select_10 : tensor<3x2xi4> to tensor<3x2xf4E2M1FN>
// AFTER:   %bitcast_3 = arith.bitcast %bitcast_2 : tensor<3x2xf4E2M1FN> to tensor<3x2xi4>
// AFTER:   return %bitcast_3 : tensor<3x2xi4>
// AFTER: }
