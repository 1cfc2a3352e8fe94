// Atomics that WGSL has, and those that need a compare-exchange loop.
memref.global @byte : memref<i8> = dense<0>
memref.global @float : memref<f32> = dense<1.0>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c50 = arith.constant 50 : index
  %out = memref.alloc() : memref<3xi64>
  %byte = memref.get_global @byte : memref<i8>
  %float = memref.get_global @float : memref<f32>
  %zero = arith.constant 0 : i64
  linalg.fill ins(%zero : i64) outs(%out : memref<3xi64>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c50, %sy = %c1, %sz = %c1) {
    %own = arith.index_cast %tx : index to i64
    %three = arith.constant 3 : i8
    %half = arith.constant 0.5 : f32
    %0 = memref.atomic_rmw addi %own, %out[%c0] : (i64, memref<3xi64>) -> i64
    %1 = memref.atomic_rmw maxu %own, %out[%c1] : (i64, memref<3xi64>) -> i64
    %2 = memref.generic_atomic_rmw %out[%c2] : memref<3xi64> {
  ^bb0(%old: i64):
      %new = arith.ori %old, %own : i64
      memref.atomic_yield %new : i64
    }
    %3 = memref.atomic_rmw addi %three, %byte[] : (i8, memref<i8>) -> i8
    %4 = memref.atomic_rmw addf %half, %float[] : (f32, memref<f32>) -> f32
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<3xi64>
  vector.print %r0 : i64  // prints: 2450
  %r1 = memref.load %out[%c1] : memref<3xi64>
  vector.print %r1 : i64  // prints: 49
  %r2 = memref.load %out[%c2] : memref<3xi64>
  vector.print %r2 : i64  // prints: 63
  %b = memref.load %byte[] : memref<i8>
  vector.print %b : i8  // prints: 44
  %f = memref.load %float[] : memref<f32>
  vector.print %f : f32  // prints: 51
  return
}
// -----
// Views from the host and views made in the kernel. Cell (r, c) of the table holds 10 r + c.
memref.global constant @table : memref<3x4xi16> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %out = memref.alloc() : memref<3xi16>
  %table = memref.get_global @table : memref<3x4xi16>
  %window = memref.subview %table[1, 1] [2, 3] [1, 1] : memref<3x4xi16> to memref<2x3xi16, strided<[4, 1], offset: 5>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %turned = memref.transpose %window (i, j) -> (j, i) : memref<2x3xi16, strided<[4, 1], offset: 5>> to memref<3x2xi16, strided<[1, 4], offset: 5>>
    %column = memref.subview %turned[%tx, 0] [1, 2] [1, 1] : memref<3x2xi16, strided<[1, 4], offset: 5>> to memref<2xi16, strided<[4], offset: ?>>
    %copy = memref.alloca() : memref<2xi16>
    memref.copy %column, %copy : memref<2xi16, strided<[4], offset: ?>> to memref<2xi16>
    %a = memref.load %copy[%c1] : memref<2xi16>
    %flat = memref.collapse_shape %table [[0, 1]] : memref<3x4xi16> into memref<12xi16>
    %pairs = memref.expand_shape %flat [[0, 1]] output_shape [6, 2] : memref<12xi16> into memref<6x2xi16>
    %b = memref.load %pairs[%tx, %c1] : memref<6x2xi16>
    %product = arith.muli %a, %b : i16
    memref.store %product, %out[%tx] : memref<3xi16>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<3xi16>
  vector.print %r0 : i16  // prints: 21
  %r1 = memref.load %out[%c1] : memref<3xi16>
  vector.print %r1 : i16  // prints: 66
  %r2 = memref.load %out[%c2] : memref<3xi16>
  vector.print %r2 : i16  // prints: 253
  return
}
// -----
// Each thread swaps two buffers of its own in a loop.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %out = memref.alloc() : memref<6xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %me = affine.apply affine_map<(d0, d1) -> (d0 * 3 + d1)>(%by, %tx)
    %first = memref.alloca() : memref<index>
    %second = memref.alloca() : memref<index>
    memref.store %me, %first[] : memref<index>
    %last:2 = scf.for %i = %c0 to %me step %c1 iter_args(%from = %first, %to = %second) -> (memref<index>, memref<index>) {
      %old = memref.load %from[] : memref<index>
      %new = arith.muli %old, %c2 : index
      memref.store %new, %to[] : memref<index>
      scf.yield %to, %from : memref<index>, memref<index>
    }
    %result = memref.load %last#0[] : memref<index>
    memref.store %result, %out[%me] : memref<6xindex>
    gpu.terminator
  }
  %r1 = memref.load %out[%c1] : memref<6xindex>
  vector.print %r1 : index  // prints: 2
  %r4 = memref.load %out[%c4] : memref<6xindex>
  vector.print %r4 : index  // prints: 64
  %r5 = memref.load %out[%c5] : memref<6xindex>
  vector.print %r5 : index  // prints: 160
  return
}
// -----
// A call, a while loop, a switch and a parallel loop inside a kernel. 27 takes 111 Collatz steps.
func.func @collatz(%start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end:2 = scf.while (%n = %start, %steps = %c0) : (index, index) -> (index, index) {
    %more = arith.cmpi ne, %n, %c1 : index
    scf.condition(%more) %n, %steps : index, index
  } do {
  ^bb0(%n: index, %steps: index):
    %odd = arith.index_cast %n : index to i1
    %up = affine.apply affine_map<(d0) -> (d0 * 3 + 1)>(%n)
    %down = arith.shrui %n, %c1 : index
    %next = arith.select %odd, %up, %down : index
    %count = arith.addi %steps, %c1 : index
    scf.yield %next, %count : index, index
  }
  return %end#1 : index
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c27 = arith.constant 27 : index
  %out = memref.alloc() : memref<3xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %result = scf.index_switch %tx -> index
    case 0 {
      %steps = func.call @collatz(%c27) : (index) -> index
      scf.yield %steps : index
    }
    case 2 {
      %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c3) step (%c1, %c1) init (%c27) -> index {
        %product = arith.muli %i, %j : index
        scf.reduce(%product : index) {
        ^bb0(%a: index, %b: index):
          %both = arith.addi %a, %b : index
          scf.reduce.return %both : index
        }
      }
      scf.yield %sum : index
    }
    default {
      %rest = affine.apply affine_map<(d0) -> ((d0 - 8) mod 5 - (d0 - 8) floordiv 2 * 10)>(%tx)
      scf.yield %rest : index
    }
    memref.store %result, %out[%tx] : memref<3xindex>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<3xindex>
  vector.print %r0 : index  // prints: 111
  %r1 = memref.load %out[%c1] : memref<3xindex>
  vector.print %r1 : index  // prints: 43
  %r2 = memref.load %out[%c2] : memref<3xindex>
  vector.print %r2 : index  // prints: 36
  return
}
// -----
// NOT-ON: gpu => math.erfc has no exact form in WGSL
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %out = memref.alloc() : memref<1xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    %one = math.erfc %zero : f32
    memref.store %one, %out[%tx] : memref<1xf32>
    gpu.terminator
  }
  %r0 = memref.load %out[%c0] : memref<1xf32>
  vector.print %r0 : f32  // prints: 1
  return
}
// -----
// NOT-ON: gpu => threads in a block
func.func @main() {
  %c1 = arith.constant 1 : index
  %c1999 = arith.constant 1999 : index
  %c2000 = arith.constant 2000 : index
  %out = memref.alloc() : memref<2000xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c2000, %sy = %c1, %sz = %c1) {
    memref.store %tx, %out[%tx] : memref<2000xindex>
    gpu.terminator
  }
  %r1999 = memref.load %out[%c1999] : memref<2000xindex>
  vector.print %r1999 : index  // prints: 1999
  return
}

// -----

// Every thread gets the whole vector argument, although each passes it on and does not use it again.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%lanes: vector<2xi32>, %out: memref<2xi32>) kernel {
      %thread = gpu.thread_id x
      %seven = arith.constant 7 : i32
      %changed = vector.insert %seven, %lanes[%thread] : i32 into vector<2xi32>
      %sum = vector.reduction <add>, %changed : vector<2xi32> into i32
      memref.store %sum, %out[%thread] : memref<2xi32>
      gpu.return
    }
  }
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %lanes = arith.constant dense<[10, 20]> : vector<2xi32>
    %out = memref.alloca() : memref<2xi32>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%lanes : vector<2xi32>, %out : memref<2xi32>)
    %sums = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
    // prints: ( 27, 17 )
    vector.print %sums : vector<2xi32>
    return
  }
}
// -----
// The rounding of these quotients depends on the sign of a constant that fits in 32 bits.
func.func @main() {
  %c1 = arith.constant 1 : index
  %floor = memref.alloc() : memref<i64>
  %ceiling = memref.alloc() : memref<i64>
  %eleven = arith.constant 11 : i64
  memref.store %eleven, %floor[] : memref<i64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %dividend = memref.load %floor[] : memref<i64>
    %divisor = arith.constant -2 : i64
    %down = arith.floordivsi %dividend, %divisor : i64
    %up = arith.ceildivsi %dividend, %divisor : i64
    memref.store %down, %floor[] : memref<i64>
    memref.store %up, %ceiling[] : memref<i64>
    gpu.terminator
  }
  %down = memref.load %floor[] : memref<i64>
  vector.print %down : i64  // prints: -6
  %up = memref.load %ceiling[] : memref<i64>
  vector.print %up : i64  // prints: -5
  return
}
