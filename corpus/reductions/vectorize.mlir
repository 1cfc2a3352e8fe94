// Sizes above the ranges need masks.
// CHANGED-BY: linalg-vectorize
// CHANGED-BY: linalg-vectorize{vector-sizes=2,4}
// CHANGED-BY: linalg-vectorize{vector-sizes=3,4},vector-reduction-to-scalars
// REFUSED-BY: linalg-vectorize{vector-sizes=2,2} => a range larger than its vector size
func.func @kernel(%x: tensor<2x3xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]} ins(%x : tensor<2x3xi32>) outs(%y : tensor<2xi32>) {
  ^bb0(%v: i32, %acc: i32):
    %s = arith.minsi %v, %acc : i32
    linalg.yield %s : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6]]> : tensor<2x3xi32>
  %y = arith.constant dense<[2, -2]> : tensor<2xi32>
  %r = call @kernel(%x, %y) : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    %v = tensor.extract %r[%i] : tensor<2xi32>
    vector.print %v : i32
  }
  return
}
// prints: 0
// prints: -2

// -----

// A convolution with stride 2 and dilation 2.
// CHANGED-BY: linalg-vectorize
// CHANGED-BY: linalg-vectorize,vector-reduction-to-contract
func.func @kernel(%x: tensor<1x5x2xi32>, %y: tensor<2x2x2xi32>, %z: tensor<1x2x2xi32>) -> tensor<1x2x2xi32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
         ins(%x, %y : tensor<1x5x2xi32>, tensor<2x2x2xi32>) outs(%z : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[[[4, 0], [7, 3], [-1, 6], [2, -2], [5, 1]]]> : tensor<1x5x2xi32>
  %y = arith.constant dense<[[[-3, 4], [0, 7]], [[3, -1], [6, 2]]]> : tensor<2x2x2xi32>
  %z = arith.constant dense<[[[-2, 5], [1, -3]]]> : tensor<1x2x2xi32>
  %r = call @kernel(%x, %y, %z) : (tensor<1x5x2xi32>, tensor<2x2x2xi32>, tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  scf.for %i = %c0 to %c1 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      scf.for %k = %c0 to %c2 step %c1 {
        %v = tensor.extract %r[%i, %j, %k] : tensor<1x2x2xi32>
        vector.print %v : i32
      }
    }
  }
  return
}
// prints: 19
// prints: 34
// prints: 25
// prints: 32

// -----

// Upstream divides by poison in the lanes that are masked off. A dynamic range may also be empty, or too long.
// CHANGED-BY: linalg-vectorize{vector-sizes=4}
// REFUSED-BY: linalg-vectorize => has a dynamic range
func.func @kernel(%x: tensor<5xi32>, %n: index) {
  %divisors = tensor.extract_slice %x[0] [%n] [1] : tensor<5xi32> to tensor<?xi32>
  %start = arith.constant dense<1000> : tensor<i32>
  %sixty = arith.constant 60 : i32
  %sum = linalg.reduce ins(%divisors : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
    (%divisor: i32, %so_far: i32) {
      %quotient = arith.divsi %sixty, %divisor : i32
      %next = arith.addi %so_far, %quotient : i32
      linalg.yield %next : i32
    }
  %total = tensor.extract %sum[] : tensor<i32>
  vector.print %total : i32
  return
}

func.func @main() {
  %x = arith.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi32>
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  call @kernel(%x, %c0) : (tensor<5xi32>, index) -> ()
  call @kernel(%x, %c3) : (tensor<5xi32>, index) -> ()
  call @kernel(%x, %c5) : (tensor<5xi32>, index) -> ()
  return
}
// prints: 1000
// prints: 1110
// prints: 1137

// -----

// The output is the last cell of the input, so the last iteration reads the sum so far.
// REFUSED-BY: linalg-vectorize => writes memory that another of its operands may share
// CAUGHT: linalg-vectorize{force} => wrong-result
memref.global "private" @a : memref<4xi32> = dense<[2, 6, 12, 20]>

func.func @kernel(%A: memref<4xi32>) {
  %last = memref.subview %A[3] [1] [1] : memref<4xi32> to memref<i32, strided<[], offset: 3>>
  linalg.reduce { arith.addi } ins(%A : memref<4xi32>) outs(%last : memref<i32, strided<[], offset: 3>>) dimensions = [0]
  return
}

func.func @main() {
  %A = memref.get_global @a : memref<4xi32>
  %c0 = arith.constant 0 : index
  call @kernel(%A) : (memref<4xi32>) -> ()
  %pad = arith.constant 0 : i32
  %all = vector.transfer_read %A[%c0], %pad : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
// prints: ( 2, 6, 12, 80 )

// -----

// A difference is no reduction.
// REFUSED-BY: linalg-vectorize => other than one associative and commutative op
func.func @main() {
  %x = arith.constant dense<[1, 2, 7]> : tensor<3xi32>
  %start = arith.constant dense<0> : tensor<i32>
  %r = linalg.reduce ins(%x : tensor<3xi32>) outs(%start : tensor<i32>) dimensions = [0]
    (%cell: i32, %so_far: i32) {
      %next = arith.subi %cell, %so_far : i32
      linalg.yield %next : i32
    }
  %total = tensor.extract %r[] : tensor<i32>
  vector.print %total : i32
  return
}
// prints: 6
