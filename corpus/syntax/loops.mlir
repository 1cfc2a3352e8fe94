// affine, scf and memref.
func.func @affine(%a: memref<8x?xf32>, %tag: memref<1xi32>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = max affine_map<()[n] -> (-2, n - 8)>()[%n] to %n step 2 iter_args(%acc = %x) -> f32 {
    %j = affine.apply affine_map<(i)[n] -> (i * 2 + n)>(%i)[%n]
    %y = affine.if affine_set<(i) : (i - 1 >= 0)>(%j) -> f32 {
      %z = affine.load %a[%i mod 8, symbol(%n) - %j - 1] : memref<8x?xf32>
      affine.yield %z : f32
    } else {
      affine.yield %acc : f32
    }
    affine.prefetch %a[0, %i], write, locality<2>, data : memref<8x?xf32>
    affine.dma_start %a[0, %i], %a[1, %j], %tag[0], %n, %n, %n : memref<8x?xf32>, memref<8x?xf32>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
    affine.yield %y : f32
  } {demo.tag}
  %product = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (min(8, %n), 9) step (1, 3) reduce ("mulf") -> f32 {
    %v = affine.vector_load %a[%i, %j] : memref<8x?xf32>, vector<2xf32>
    affine.vector_store %v, %a[%j, %i] : memref<8x?xf32>, vector<2xf32>
    affine.yield %sum : f32
  }
  %parts:3 = affine.delinearize_index %n into (4, %n) : index, index, index
  %whole = affine.linearize_index disjoint [%parts#0, %parts#1] by (%n, 2) : index
  %other = affine.linearize_index [%whole, %n] by (2) : index
  return %product : f32
}

func.func @scf(%t: tensor<8xi8>, %n: index, %b: i8, %go: i1) {
  %0 = scf.for unsigned %i = %b to %b step %b iter_args(%acc = %n) -> index : i8 {
    scf.if %go {
    } else {
      vector.print str "else"
    }
    scf.yield %acc : index
  }
  %1 = scf.while (%w = %b) : (i8) -> index {
    scf.condition(%go) %0 : index
  } do {
  ^bb0(%k: index):
    scf.yield %b : i8
  } attributes {demo.tag}
  %2 = scf.parallel (%i) = (%0) to (%1) step (%n) init (%b) -> i8 {
    scf.reduce(%b : i8) {
    ^bb0(%lhs: i8, %rhs: i8):
      scf.reduce.return %rhs : i8
    }
  }
  %3 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%out = %t) -> tensor<8xi8> {
    %part = tensor.extract_slice %t[%i] [2] [1] : tensor<8xi8> to tensor<2xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [2] [1] : tensor<2xi8> into tensor<8xi8>
    }
  }
  scf.forall (%i, %j) in (2, %n) {
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  %4 = scf.index_switch %n -> i8
  case 3 {
    %inner = scf.execute_region -> i8 {
      scf.yield %2 : i8
    }
    scf.yield %inner : i8
  }
  default {
    scf.yield %b : i8
  }
  return
}

func.func @memref(%n: index, %x: i32, %tag: memref<1xi32>) {
  %a = memref.alloc(%n) {alignment = 64 : i64} : memref<4x?xi32>
  %row = memref.subview %a[1, 0] [1, %n] [1, 1] : memref<4x?xi32> to memref<?xi32, strided<[1], offset: ?>>
  %flat = memref.collapse_shape %a [[0, 1]] : memref<4x?xi32> into memref<?xi32>
  %back = memref.expand_shape %flat [[0, 1]] output_shape [4, %n] : memref<?xi32> into memref<4x?xi32>
  %turned = memref.transpose %a (i, j) -> (j, i) : memref<4x?xi32> to memref<?x4xi32, strided<[1, ?]>>
  %cast = memref.reinterpret_cast %a to offset: [0], sizes: [%n], strides: [1] : memref<4x?xi32> to memref<?xi32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %cast : memref<?xi32> -> memref<i32>, index, index, index
  %old = memref.atomic_rmw maxs %x, %flat[%n] : (i32, memref<?xi32>) -> i32
  %new = memref.generic_atomic_rmw %flat[%n] : memref<?xi32> {
  ^bb0(%current: i32):
    memref.atomic_yield %current : i32
  }
  %p, %q = memref.distinct_objects %flat, %tag : memref<?xi32>, memref<1xi32>
  memref.alloca_scope {
    memref.dma_start %a[%n, %n], %flat[%n], %n, %tag[%n] : memref<4x?xi32>, memref<?xi32>, memref<1xi32>
    memref.dma_wait %tag[%n], %n : memref<1xi32>
  }
  memref.dealloc %a : memref<4x?xi32>
  return
}
