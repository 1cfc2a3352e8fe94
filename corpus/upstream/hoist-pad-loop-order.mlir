// RUN: mlir-opt-22 %s --transform-interpreter --test-transform-dialect-erase-schedule
// VERDICT: wrong-result
// DETAIL: %B[0, 0, 0, 0] is 9 in the source and 145 in the target
// WHY: the source last writes %B[0, 0, 0, 0] with vector.transfer_write at line 18 of @case_5341 (%i = 8, %j = 0); the target last writes it with vector.transfer_write at line 38 of @case_5341 (%i = 8, %j = 0)
// WHY: the target's vector.transfer_write at line 38 of @case_5341 (%i = 0, %j = 4) writes 3 to %B[0, 4, 0, 0], where the source writes 37
// PASS: transform.structured.hoist_pad
// EFFECT: other-value
// NEEDS: step tensor.extract_slice tensor.pad vector.transfer_read vector.transfer_write
// FUNCTION: case_5341
// INPUT: %A: tensor<17x9xi32> = 17x9 elements, %B: memref<1x17x4x2xi32> = 1x17x4x2 elements
// NATIVE: confirms
// NATIVE-SOURCE: 9 0 0 0 0 0 0 0 109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131 132 45 0 0 0 0 0 0 0 141 142 143 144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159 160 161 162 163 164 ...
// NATIVE-TARGET: 145 0 0 0 0 0 0 0 109 110 111 112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131 132 147 0 0 0 0 0 0 0 141 142 143 144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159 160 161 162 163 164 ...
// NATIVE-COMMAND: mlir-opt-22 '--pass-pipeline=builtin.module(test-transform-dialect-erase-schedule,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-mask,lower-vector-multi-reduction),tosa-to-scf,convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=1 allow-return-allocs-from-loops=1},convert-linalg-to-loops,convert-bufferization-to-memref,scf-forall-to-for,convert-vector-to-scf,expand-realloc,expand-strided-metadata,lower-affine,convert-complex-to-standard,convert-scf-to-cf,convert-vector-to-llvm,convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,convert-to-llvm,reconcile-unrealized-casts)' | /usr/lib/llvm-22/bin/mlir-runner --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so
// ABOUT: The packing loops are nested in another order than the one in which the packed tensor is read.
// IN: 19, 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 21, case 5341
// FORMAT: 1

module {
  func.func @case_5341(%A: tensor<17x9xi32>, %B: memref<1x17x4x2xi32>) {
    %c0_i32 = arith.constant 0 : i32
    %c4 = arith.constant 4 : index
    %c17 = arith.constant 17 : index
    %c2 = arith.constant 2 : index
    %c9 = arith.constant 9 : index
    %c0 = arith.constant 0 : index
    scf.for %i = %c0 to %c9 step %c2 {
      scf.for %j = %c0 to %c17 step %c4 {
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %slice = tensor.extract_slice %A[%j, %i] [%c1, %c1] [1, 1] : tensor<17x9xi32> to tensor<?x?xi32>
        %pad = tensor.pad %slice low[0, 0] high[%c3, %c1] {
        ^bb0(%k: index, %l: index):
          tensor.yield %c0_i32 : i32
        } {target} : tensor<?x?xi32> to tensor<4x2xi32>
        %read = vector.transfer_read %pad[%c0, %c0], %c0_i32 {in_bounds = [true, true]} : tensor<4x2xi32>, vector<4x2xi32>
        vector.transfer_write %read, %B[%c0, %j, %c0, %c0] {in_bounds = [true, true]} : vector<4x2xi32>, memref<1x17x4x2xi32>
      }
    }
    return
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
      %f0 = transform.structured.match ops{["func.func"]} attributes {sym_name = "case_5341"} in %root : (!transform.any_op) -> !transform.any_op
      transform.sequence %f0 : !transform.any_op failures(suppress) attributes {under_test = "transform.structured.hoist_pad"} {
      ^bb0(%function: !transform.any_op):
        %target = transform.structured.match attributes {target} in %function : (!transform.any_op) -> !transform.any_op
        %new = transform.structured.hoist_pad %target by 2 loops : (!transform.any_op) -> !transform.any_op
      }
      transform.yield
    }
  }
  memref.global "private" @input_0 : memref<1x17x4x2xi32> = dense<[[[[101, 102], [103, 104], [105, 106], [107, 108]], [[109, 110], [111, 112], [113, 114], [115, 116]], [[117, 118], [119, 120], [121, 122], [123, 124]], [[125, 126], [127, 128], [129, 130], [131, 132]], [[133, 134], [135, 136], [137, 138], [139, 140]], [[141, 142], [143, 144], [145, 146], [147, 148]], [[149, 150], [151, 152], [153, 154], [155, 156]], [[157, 158], [159, 160], [161, 162], [163, 164]], [[165, 166], [167, 168], [169, 170], [171, 172]], [[173, 174], [175, 176], [177, 178], [179, 180]], [[181, 182], [183, 184], [185, 186], [187, 188]], [[189, 190], [191, 192], [193, 194], [195, 196]], [[197, 198], [199, 200], [201, 202], [203, 204]], [[205, 206], [207, 208], [209, 210], [211, 212]], [[213, 214], [215, 216], [217, 218], [219, 220]], [[221, 222], [223, 224], [225, 226], [227, 228]], [[229, 230], [231, 232], [233, 234], [235, 236]]]]>
  func.func @main() {
    %cst = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8, 9], [10, 11, 12, 13, 14, 15, 16, 17, 18], [19, 20, 21, 22, 23, 24, 25, 26, 27], [28, 29, 30, 31, 32, 33, 34, 35, 36], [37, 38, 39, 40, 41, 42, 43, 44, 45], [46, 47, 48, 49, 50, 51, 52, 53, 54], [55, 56, 57, 58, 59, 60, 61, 62, 63], [64, 65, 66, 67, 68, 69, 70, 71, 72], [73, 74, 75, 76, 77, 78, 79, 80, 81], [82, 83, 84, 85, 86, 87, 88, 89, 90], [91, 92, 93, 94, 95, 96, 97, 98, 99], [100, 101, 102, 103, 104, 105, 106, 107, 108], [109, 110, 111, 112, 113, 114, 115, 116, 117], [118, 119, 120, 121, 122, 123, 124, 125, 126], [127, 128, 129, 130, 131, 132, 133, 134, 135], [136, 137, 138, 139, 140, 141, 142, 143, 144], [145, 146, 147, 148, 149, 150, 151, 152, 153]]> : tensor<17x9xi32>
    %input_0 = memref.get_global @input_0 : memref<1x17x4x2xi32>
    func.call @case_5341(%cst, %input_0) : (tensor<17x9xi32>, memref<1x17x4x2xi32>) -> ()
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c1_2 = arith.constant 1 : index
    %c17 = arith.constant 17 : index
    %c4 = arith.constant 4 : index
    %c2 = arith.constant 2 : index
    scf.for %i = %c0 to %c1_2 step %c1 {
      scf.for %j = %c0 to %c17 step %c1 {
        scf.for %k = %c0 to %c4 step %c1 {
          scf.for %l = %c0 to %c2 step %c1 {
            %load = memref.load %input_0[%i, %j, %k, %l] : memref<1x17x4x2xi32>
            vector.print %load : i32
          }
        }
      }
    }
    return
  }
}
