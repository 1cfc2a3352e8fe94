// Only the inner loop is a packing loop.
// CHANGED-BY: tensor-hoist-padding{loops=1}
// CHANGED-BY: tensor-hoist-padding{loops=2}
// CHANGED-BY: tensor-hoist-padding{loops=2 transpose=1,0}
// REFUSED-BY: tensor-hoist-padding{loops=2 transpose=1,2,0} => a rank that differs from the length of `transpose`
func.func @kernel(%x: tensor<5x3xi32>, %y: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %fill = arith.constant 9 : i32
  %r = scf.for %t = %c0 to %c2 step %c1 iter_args(%o = %y) -> tensor<2x3xi32> {
    %q = scf.for %i = %c0 to %c5 step %c2 iter_args(%acc = %o) -> tensor<2x3xi32> {
      %n = affine.min affine_map<(d0) -> (5 - d0, 2)>(%i)
      %s = tensor.extract_slice %x[%i, 0] [%n, 3] [1, 1] : tensor<5x3xi32> to tensor<?x3xi32>
      %h = affine.apply affine_map<(d0) -> (2 - d0)>(%n)
      %p = tensor.pad %s low[0, 0] high[%h, 0] {
      ^bb0(%u: index, %w: index):
        tensor.yield %fill : i32
      } : tensor<?x3xi32> to tensor<2x3xi32>
      %sum = linalg.add ins(%p, %acc : tensor<2x3xi32>, tensor<2x3xi32>) outs(%acc : tensor<2x3xi32>) -> tensor<2x3xi32>
      scf.yield %sum : tensor<2x3xi32>
    }
    scf.yield %q : tensor<2x3xi32>
  }
  return %r : tensor<2x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6], [2, -2, 5], [1, -3, 4], [0, 7, 3]]> : tensor<5x3xi32>
  %y = arith.constant dense<[[-1, 6, 2], [-2, 5, 1]]> : tensor<2x3xi32>
  %r = call @kernel(%x, %y) : (tensor<5x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<2x3xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 11
// prints: 16
// prints: 32
// prints: 24
// prints: 15
// prints: 39

// -----

// Upstream crashes when a packing loop starts from an outer induction variable.
// CHANGED-BY: tensor-hoist-padding{loops=2}
func.func @kernel(%x: tensor<5x3xi32>, %y: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %fill = arith.constant 9 : i32
  %r = scf.for %t = %c0 to %c2 step %c1 iter_args(%o = %y) -> tensor<2x3xi32> {
    %q = scf.for %i = %t to %c5 step %c2 iter_args(%acc = %o) -> tensor<2x3xi32> {
      %n = affine.min affine_map<(d0) -> (5 - d0, 2)>(%i)
      %s = tensor.extract_slice %x[%i, 0] [%n, 3] [1, 1] : tensor<5x3xi32> to tensor<?x3xi32>
      %h = affine.apply affine_map<(d0) -> (2 - d0)>(%n)
      %p = tensor.pad %s low[0, 0] high[%h, 0] {
      ^bb0(%u: index, %w: index):
        tensor.yield %fill : i32
      } : tensor<?x3xi32> to tensor<2x3xi32>
      %sum = linalg.add ins(%p, %acc : tensor<2x3xi32>, tensor<2x3xi32>) outs(%acc : tensor<2x3xi32>) -> tensor<2x3xi32>
      scf.yield %sum : tensor<2x3xi32>
    }
    scf.yield %q : tensor<2x3xi32>
  }
  return %r : tensor<2x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6], [2, -2, 5], [1, -3, 4], [0, 7, 3]]> : tensor<5x3xi32>
  %y = arith.constant dense<[[-1, 6, 2], [-2, 5, 1]]> : tensor<2x3xi32>
  %r = call @kernel(%x, %y) : (tensor<5x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<2x3xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 9
// prints: 7
// prints: 27
// prints: 13
// prints: 15
// prints: 28

// -----

// Upstream transposes back by the same permutation, where the inverse is needed. The outer loop may be empty, and
// then the offset lies outside the tensor.
// CHANGED-BY: tensor-hoist-padding{loops=2 transpose=1,2,0}
// CHANGED-BY: tensor-hoist-padding{loops=2}
func.func @kernel(%x: tensor<3x3x4xi32>, %rounds: index, %offset: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %fill = arith.constant -1 : i32
  scf.for %round = %c0 to %rounds step %c1 {
    scf.for %i = %c0 to %c3 step %c2 {
      %size = affine.min affine_map<(i) -> (3 - i, 2)>(%i)
      %rest = affine.apply affine_map<(size) -> (2 - size)>(%size)
      %slice = tensor.extract_slice %x[%i, 0, %offset] [%size, 3, 3] [1, 1, 1] : tensor<3x3x4xi32> to tensor<?x3x3xi32>
      %tile = tensor.pad %slice low[0, 0, 1] high[%rest, 0, 0] {
      ^bb0(%a: index, %b: index, %c: index):
        tensor.yield %fill : i32
      } : tensor<?x3x3xi32> to tensor<2x3x4xi32>
      %all = vector.transfer_read %tile[%c0, %c0, %c0], %fill : tensor<2x3x4xi32>, vector<2x3x4xi32>
      vector.print %all : vector<2x3x4xi32>
    }
  }
  return
}

func.func @main() {
  %x = arith.constant dense<[[[2, 6, 12, 20], [30, 42, 56, 72], [90, 13, 35, 59]], [[85, 16, 46, 78], [112, 51, 89, 32], [74, 118, 67, 115]], [[68, 120, 77, 36], [94, 57, 119, 86], [55, 123, 96, 71]]]> : tensor<3x3x4xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  call @kernel(%x, %c1, %c1) : (tensor<3x3x4xi32>, index, index) -> ()
  call @kernel(%x, %c0, %c9) : (tensor<3x3x4xi32>, index, index) -> ()
  return
}
// prints: ( ( ( -1, 6, 12, 20 ), ( -1, 42, 56, 72 ), ( -1, 13, 35, 59 ) ), ( ( -1, 16, 46, 78 ), ( -1, 51, 89, 32 ), ( -1, 118, 67, 115 ) ) )
// prints: ( ( ( -1, 120, 77, 36 ), ( -1, 57, 119, 86 ), ( -1, 123, 96, 71 ) ), ( ( -1, -1, -1, -1 ), ( -1, -1, -1, -1 ), ( -1, -1, -1, -1 ) ) )
