// Forms that came after MLIR 22. One third lies between two floats, and the nearest is the upper one.
func.func @main() {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %down = arith.divf %one, %three downward : f32
  %up = arith.divf %one, %three upward : f32
  %down_bits = arith.bitcast %down : f32 to i32
  %up_bits = arith.bitcast %up : f32 to i32
  vector.print %down_bits : i32 // prints: 1051372202
  vector.print %up_bits : i32 // prints: 1051372203
  %zero = arith.subf %one, %one downward : f32
  vector.print %zero : f32 // prints: -0
  return
}

// -----

// An overflow towards zero stops at the largest float, a tie can go outwards, and an underflow upwards is not zero.
func.func @main() {
  %large = arith.constant dense<[1.0e308, -1.0e308]> : vector<2xf64>
  %product = arith.mulf %large, %large toward_zero : vector<2xf64>
  vector.print %product : vector<2xf64> // prints: ( 1.79769e+308, 1.79769e+308 )
  %even = arith.constant 2048.0 : f16
  %one = arith.constant 1.0 : f16
  %tie = arith.addf %even, %one to_nearest_away : f16
  %wide = arith.extf %tie : f16 to f32
  vector.print %wide : f32 // prints: 2050
  %small = arith.constant 1.0e-300 : f64
  %zero = arith.constant 0.0 : f64
  %least = math.fma %small, %small, %zero upward : f64
  %bits = arith.bitcast %least : f64 to i64
  vector.print %bits : i64 // prints: 1
  return
}

// -----

func.func @main() {
  %positive = arith.constant 127 : i8
  %negative = arith.constant -128 : i8
  %first = arith.extui %positive nneg : i8 to i32
  vector.print %first : i32 // prints: 127
  %second = arith.uitofp %negative nneg : i8 to f32
  vector.print %second : f32 // error: poison
  return
}

// -----

// The generic forms of MLIR 24. The barrier orders the workgroup memory.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  "gpu.launch"(%c1, %c1, %c1, %c2, %c1, %c1)
      <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0>, workgroup_attributions = 1 : i64}> ({
  ^bb0(%bx: index, %by: index, %bz: index, %tx: index, %ty: index, %tz: index, %gx: index, %gy: index, %gz: index,
       %nx: index, %ny: index, %nz: index, %shared: memref<2xindex, #gpu.address_space<workgroup>>):
    memref.store %tx, %shared[%tx] : memref<2xindex, #gpu.address_space<workgroup>>
    "gpu.barrier"() <{address_spaces = [#gpu.address_space<workgroup>], scope = #gpu.barrier_scope<workgroup>}> : () -> ()
    %other = arith.subi %c1, %tx : index
    %seen = memref.load %shared[%other] : memref<2xindex, #gpu.address_space<workgroup>>
    %is_right = arith.cmpi eq, %seen, %other : index
    cf.assert %is_right, "the other thread's store"
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  vector.print str "done\n" // prints: done
  return
}

// -----

// Such a barrier does not order global memory.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %buffer = memref.alloc() : memref<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%nx = %c2, %ny = %c1, %nz = %c1) {
    memref.store %tx, %buffer[%tx] : memref<2xindex>
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %other = arith.subi %c1, %tx : index
    %seen = memref.load %buffer[%other] : memref<2xindex> // error: race
    gpu.terminator
  }
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%nx = %c1, %ny = %c1, %nz = %c1) {
    "gpu.barrier"() <{scope = #gpu.barrier_scope<subgroup>}> : () -> () // inconclusive: `scope` of gpu.barrier
    gpu.terminator
  }
  return
}
