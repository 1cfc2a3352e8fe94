// The padded slice is carried, and cut once after the loop.
// CHANGED-BY: tensor-hoist-padding{loops=1}
func.func @kernel(%x: tensor<3x3xi32>, %y: tensor<2x3xi32>) -> tensor<3x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %fill = arith.constant 9 : i32
  %n = arith.constant 1 : index
  %r = scf.for %t = %c0 to %c3 step %c1 iter_args(%acc = %x) -> tensor<3x3xi32> {
    %s = tensor.extract_slice %acc[0, 0] [%n, 3] [1, 1] : tensor<3x3xi32> to tensor<?x3xi32>
    %h = affine.apply affine_map<(d0) -> (2 - d0)>(%n)
    %p = tensor.pad %s low[0, 0] high[%h, 0] {
    ^bb0(%u: index, %w: index):
      tensor.yield %fill : i32
    } : tensor<?x3xi32> to tensor<2x3xi32>
    %sum = linalg.add ins(%p, %y : tensor<2x3xi32>, tensor<2x3xi32>) outs(%p : tensor<2x3xi32>) -> tensor<2x3xi32>
    %cut = tensor.extract_slice %sum[0, 0] [%n, 3] [1, 1] : tensor<2x3xi32> to tensor<?x3xi32>
    %next = tensor.insert_slice %cut into %acc[0, 0] [%n, 3] [1, 1] : tensor<?x3xi32> into tensor<3x3xi32>
    scf.yield %next : tensor<3x3xi32>
  }
  return %r : tensor<3x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6], [2, -2, 5]]> : tensor<3x3xi32>
  %y = arith.constant dense<[[1, -3, 4], [0, 7, 3]]> : tensor<2x3xi32>
  %r = call @kernel(%x, %y) : (tensor<3x3xi32>, tensor<2x3xi32>) -> tensor<3x3xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<3x3xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 7
// prints: -9
// prints: 19
// prints: 3
// prints: -1
// prints: 6
// prints: 2
// prints: -2
// prints: 5

// -----

// Upstream cuts at the offsets of the first slice.
// CHANGED-BY: tensor-hoist-padding{loops=1}
func.func @kernel(%x: tensor<3x3xi32>, %y: tensor<2x3xi32>) -> tensor<3x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %fill = arith.constant 9 : i32
  %n = arith.constant 1 : index
  %r = scf.for %t = %c0 to %c3 step %c1 iter_args(%acc = %x) -> tensor<3x3xi32> {
    %s = tensor.extract_slice %acc[1, 0] [%n, 3] [1, 1] : tensor<3x3xi32> to tensor<?x3xi32>
    %h = affine.apply affine_map<(d0) -> (2 - d0)>(%n)
    %p = tensor.pad %s low[0, 0] high[%h, 0] {
    ^bb0(%u: index, %w: index):
      tensor.yield %fill : i32
    } : tensor<?x3xi32> to tensor<2x3xi32>
    %sum = linalg.add ins(%p, %y : tensor<2x3xi32>, tensor<2x3xi32>) outs(%p : tensor<2x3xi32>) -> tensor<2x3xi32>
    %cut = tensor.extract_slice %sum[0, 0] [%n, 3] [1, 1] : tensor<2x3xi32> to tensor<?x3xi32>
    %next = tensor.insert_slice %cut into %acc[1, 0] [%n, 3] [1, 1] : tensor<?x3xi32> into tensor<3x3xi32>
    scf.yield %next : tensor<3x3xi32>
  }
  return %r : tensor<3x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6], [2, -2, 5]]> : tensor<3x3xi32>
  %y = arith.constant dense<[[1, -3, 4], [0, 7, 3]]> : tensor<2x3xi32>
  %r = call @kernel(%x, %y) : (tensor<3x3xi32>, tensor<2x3xi32>) -> tensor<3x3xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<3x3xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 4
// prints: 0
// prints: 7
// prints: 6
// prints: -10
// prints: 18
// prints: 2
// prints: -2
// prints: 5

// -----

// Upstream does not refill padding that the body both writes and reads.
// REFUSED-BY: tensor-hoist-padding{loops=1} => may read padding that an earlier iteration has changed
// CAUGHT: tensor-hoist-padding{loops=1 force} => wrong-result
func.func @kernel(%x: tensor<3x3xi32>, %y: tensor<2x3xi32>) -> tensor<3x3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %fill = arith.constant 9 : i32
  %n = arith.constant 1 : index
  %r = scf.for %t = %c0 to %c3 step %c1 iter_args(%acc = %x) -> tensor<3x3xi32> {
    %s = tensor.extract_slice %acc[0, 0] [%n, 3] [1, 1] : tensor<3x3xi32> to tensor<?x3xi32>
    %h = affine.apply affine_map<(d0) -> (2 - d0)>(%n)
    %p = tensor.pad %s low[0, 0] high[%h, 0] {
    ^bb0(%u: index, %w: index):
      tensor.yield %fill : i32
    } : tensor<?x3xi32> to tensor<2x3xi32>
    %sum = linalg.generic {indexing_maps = [affine_map<(i, j) -> (1 - i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%p : tensor<2x3xi32>) outs(%p : tensor<2x3xi32>) {
    ^bb0(%a: i32, %c: i32):
      %e = arith.addi %a, %c : i32
      linalg.yield %e : i32
    } -> tensor<2x3xi32>
    %cut = tensor.extract_slice %sum[0, 0] [%n, 3] [1, 1] : tensor<2x3xi32> to tensor<?x3xi32>
    %next = tensor.insert_slice %cut into %acc[0, 0] [%n, 3] [1, 1] : tensor<?x3xi32> into tensor<3x3xi32>
    scf.yield %next : tensor<3x3xi32>
  }
  return %r : tensor<3x3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = arith.constant dense<[[4, 0, 7], [3, -1, 6], [2, -2, 5]]> : tensor<3x3xi32>
  %y = arith.constant dense<[[1, -3, 4], [0, 7, 3]]> : tensor<2x3xi32>
  %r = call @kernel(%x, %y) : (tensor<3x3xi32>, tensor<2x3xi32>) -> tensor<3x3xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %v = tensor.extract %r[%i, %j] : tensor<3x3xi32>
      vector.print %v : i32
    }
  }
  return
}
// prints: 31
// prints: 27
// prints: 34
// prints: 3
// prints: -1
// prints: 6
// prints: 2
// prints: -2
// prints: 5

// -----

// Upstream crashes when what the loop yields does not lead back to the pad.
// REFUSED-BY: tensor-hoist-padding{loops=1} => does not yield with the same padding removed
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %fill = arith.constant 9 : i32
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %other = arith.constant dense<[4, 5, 6, 7, 8]> : tensor<5xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%carried = %x) -> tensor<3xi32> {
    %slice = tensor.extract_slice %carried[0] [2] [1] : tensor<3xi32> to tensor<2xi32>
    %tile = tensor.pad %slice low[0] high[2] {
    ^bb0(%at: index):
      tensor.yield %fill : i32
    } : tensor<2xi32> to tensor<4xi32>
    %all = vector.transfer_read %tile[%c0], %fill : tensor<4xi32>, vector<4xi32>
    vector.print %all : vector<4xi32>
    %cut = tensor.extract_slice %other[1] [2] [1] : tensor<5xi32> to tensor<2xi32>
    %next = tensor.insert_slice %cut into %carried[0] [2] [1] : tensor<2xi32> into tensor<3xi32>
    scf.yield %next : tensor<3xi32>
  }
  return
}
// prints: ( 1, 2, 9, 9 )
// prints: ( 5, 6, 9, 9 )
