// A sum may be reordered.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: proved
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.addi %x, %y : i32
  %r = arith.addi %s, %z : i32
  return %r : i32
}

// -----
// A sum that keeps its `nsw` may not.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: new-ub
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.addi %x, %y overflow<nsw> : i32
  %r = arith.addi %s, %z overflow<nsw> : i32
  return %r : i32
}

// -----
// It may if it drops the flag.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// TARGET:  overflow<nsw> =>
// VERDICT: proved
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.addi %x, %y overflow<nsw> : i32
  %r = arith.addi %s, %z overflow<nsw> : i32
  return %r : i32
}

// -----
// A flag may not be added.
// TARGET: %s, %z => %s, %z overflow<nuw>
// VERDICT: new-ub
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.addi %x, %y : i32
  %r = arith.addi %s, %z : i32
  return %r : i32
}

// -----
// A maximum is a set.
// TARGET: %x, %y => %y, %z
// TARGET: %s, %z => %s, %x
// VERDICT: proved
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.maxsi %x, %y : i32
  %r = arith.maxsi %s, %z : i32
  return %r : i32
}

// -----
// Products are multiplied out.
// TARGET: return %a => return %b
// VERDICT: proved
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %s = arith.addi %x, %y : i32
  %a = arith.muli %s, %z : i32
  %p = arith.muli %x, %z : i32
  %q = arith.muli %z, %y : i32
  %b = arith.addi %p, %q : i32
  return %a : i32
}

// -----
// A select on a comparison is a minimum.
// TARGET: return %a => return %b
// VERDICT: proved
func.func @f(%x: i64, %y: i64, %z: i64) -> i64 {
  %c = arith.cmpi uge, %x, %y : i64
  %a = arith.select %c, %y, %x : i64
  %b = arith.minui %x, %y : i64
  return %a : i64
}

// -----
// One value in four billion differs.
// TARGET: return %x => return %r
// VERDICT: wrong-result
// SOLVER: unknown
func.func @f(%x: i32) -> i32 {
  %k = arith.constant 1597334677 : i32
  %t = arith.constant 192837465 : i32
  %h = arith.muli %x, %k : i32
  %hit = arith.cmpi eq, %h, %t : i32
  %r = arith.select %hit, %k, %x : i32
  return %x : i32
}

// -----
// A division whose result is not used still has UB.
// TARGET: arith.addi => arith.divui
// VERDICT: new-ub
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %unused = arith.addi %x, %y : i32
  return %z : i32
}

// -----
// It may be dropped.
// TARGET: arith.divui => arith.addi
// VERDICT: proved
func.func @f(%x: i32, %y: i32, %z: i32) -> i32 {
  %unused = arith.divui %x, %y : i32
  return %z : i32
}

// -----
// The target need not agree where the source has UB.
// TARGET: return %y => return %m
// VERDICT: proved
// SOLVER: unknown
func.func @f(%x: i8, %y: i8, %z: i8) -> i8 {
  %one = arith.constant 1 : i8
  %q = arith.divui %x, %y : i8
  %m = arith.maxui %y, %one : i8
  return %y : i8
}

// -----
// Each step of a long chain differs in the same way.
// TARGET: arith.addi %acc, %a => arith.addi %acc, %b
// VERDICT: proved
// SOLVER: unknown
func.func @f(%A: memref<200xi32>, %start: i32) -> i32 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %r = affine.for %i = 0 to 200 iter_args(%old = %start) -> i32 {
    %x = affine.load %A[%i] : memref<200xi32>
    %a = arith.remui %x, %four : i32
    %b = arith.andi %x, %three : i32
    %acc = arith.muli %old, %old : i32
    %new = arith.addi %acc, %a : i32
    affine.yield %new : i32
  }
  return %r : i32
}

// -----
// Bits are regrouped and put back.
// TARGET: return %x => return %r
// VERDICT: proved
// SOLVER: unknown
func.func @f(%x: vector<2xf32>) -> vector<2xf32> {
  %b = vector.bitcast %x : vector<2xf32> to vector<8xi8>
  %r = vector.bitcast %b : vector<8xi8> to vector<2xf32>
  return %x : vector<2xf32>
}

// -----
// A view of bytes keeps a value.
// TARGET: return %x => return %r
// VERDICT: proved
func.func @f(%x: f32, %B: memref<8xi8>) -> f32 {
  %c2 = arith.constant 2 : index
  %V = memref.view %B[%c2][] : memref<8xi8> to memref<f32>
  memref.store %x, %V[] : memref<f32>
  %r = memref.load %V[] : memref<f32>
  return %x : f32
}

// -----
// Equal bytes are not the byte itself.
// TARGET: return %e => return %r
// VERDICT: wrong-result
func.func @f(%x: i8) -> i16 {
  %c0 = arith.constant 0 : index
  %B = memref.alloc() : memref<2xi8>
  linalg.fill ins(%x : i8) outs(%B : memref<2xi8>)
  %V = memref.view %B[%c0][] : memref<2xi8> to memref<i16>
  %r = memref.load %V[] : memref<i16>
  %e = arith.extsi %x : i8 to i16
  return %e : i16
}

// -----
// An op that computes with bits is not followed.
// TARGET: %w, %w => %w, %v
// VERDICT: unknown
// SAYS: an operand of arith.extui at line 3 depends on data
func.func @f(%A: memref<i64>) -> i64 {
  %x = memref.load %A[] : memref<i64>
  %w = arith.extui %x : i64 to i128
  %v = arith.extsi %x : i64 to i128
  %s = arith.addi %w, %w : i128
  %r = arith.trunci %s : i128 to i64
  %c = arith.sitofp %r : i64 to f32
  return %r : i64
}

// -----
// A `tosa` sum has UB where it overflows.
// TARGET: arith.addi %x, %y : tensor<2xi32> => tosa.add %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
// VERDICT: new-ub
func.func @f(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %r = arith.addi %x, %y : tensor<2xi32>
  return %r : tensor<2xi32>
}
