// A subscript that depends on data is a choice among cells.
// TARGET: %old, %w => %w, %old
// VERDICT: proved
func.func @f(%I: memref<5xindex>, %H: memref<8xi32>, %w: i32) {
  affine.for %i = 0 to 5 {
    %at = affine.load %I[%i] : memref<5xindex>
    %old = memref.load %H[%at] : memref<8xi32>
    %new = arith.addi %old, %w : i32
    memref.store %new, %H[%at] : memref<8xi32>
  }
  return
}

// -----
// The choices are compared.
// TARGET: arith.addi => arith.subi
// VERDICT: wrong-result
func.func @f(%I: memref<5xindex>, %H: memref<8xi32>, %w: i32) {
  affine.for %i = 0 to 5 {
    %at = affine.load %I[%i] : memref<5xindex>
    %old = memref.load %H[%at] : memref<8xi32>
    %new = arith.addi %old, %w : i32
    memref.store %new, %H[%at] : memref<8xi32>
  }
  return
}

// -----
// Too many choices end the proof.
// TARGET: %old, %w => %w, %old
// VERDICT: unknown
// SAYS: a subscript of memref.load at line 4 depends on data
func.func @f(%I: memref<5xindex>, %H: memref<5000xi32>, %w: i32) {
  affine.for %i = 0 to 5 {
    %at = affine.load %I[%i] : memref<5xindex>
    %old = memref.load %H[%at] : memref<5000xi32>
    %new = arith.addi %old, %w : i32
    memref.store %new, %H[%at] : memref<5000xi32>
  }
  return
}

// -----
// A load whose value is not used can be out of bounds.
// TARGET: tensor.extract %T[%c0] => tensor.extract %T[%at]
// VERDICT: new-ub
func.func @f(%I: tensor<index>, %T: tensor<4xf32>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %at = tensor.extract %I[] : tensor<index>
  %unused = tensor.extract %T[%c0] : tensor<4xf32>
  return %x : f32
}

// -----
// An element that was just inserted is known.
// TARGET: return %r => return %x
// VERDICT: proved
// SOLVER: unknown
func.func @f(%I: tensor<index>, %T: tensor<4xi16>, %x: i16) -> i16 {
  %at = tensor.extract %I[] : tensor<index>
  %U = tensor.insert %x into %T[%at] : tensor<4xi16>
  %r = tensor.extract %U[%at] : tensor<4xi16>
  return %r : i16
}

// -----
// A lane outside a vector is poison.
// TARGET: return %x => return %r
// VERDICT: new-ub
func.func @f(%I: tensor<index>, %v: vector<4xi16>, %x: i16) -> i16 {
  %at = tensor.extract %I[] : tensor<index>
  %u = vector.insert %x, %v[%at] : i16 into vector<4xi16>
  %r = vector.extract %u[%at] : i16 from vector<4xi16>
  return %x : i16
}

// -----
// A masked load is a select.
// TARGET: %r, %B => %s, %B
// TARGET: return %r => return %s
// VERDICT: proved
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>, %x: vector<8xi32>, %y: vector<8xi32>, %pad: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %m = arith.cmpi slt, %x, %y : vector<8xi32>
  %all = vector.load %A[%c0] : memref<8xf32>, vector<8xf32>
  %s = arith.select %m, %all, %pad : vector<8xi1>, vector<8xf32>
  %r = vector.maskedload %A[%c0], %m, %pad : memref<8xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  vector.transfer_write %r, %B[%c0], %m : vector<8xf32>, memref<8xf32>
  return %r : vector<8xf32>
}

// -----
// Each lane of a mask counts.
// TARGET: %B[%c0], %m => %B[%c0]
// VERDICT: wrong-result
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>, %x: vector<8xi32>, %y: vector<8xi32>, %pad: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %m = arith.cmpi slt, %x, %y : vector<8xi32>
  %all = vector.load %A[%c0] : memref<8xf32>, vector<8xf32>
  %s = arith.select %m, %all, %pad : vector<8xi1>, vector<8xf32>
  %r = vector.maskedload %A[%c0], %m, %pad : memref<8xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  vector.transfer_write %r, %B[%c0], %m : vector<8xf32>, memref<8xf32>
  return %r : vector<8xf32>
}

// -----
// An atomic update of a cell that data chooses is a choice too.
// TARGET: affine.for %i = 0 to 3 => affine.parallel (%i) = (0) to (3)
// VERDICT: proved
func.func @f(%I: memref<3xindex>, %H: memref<4xi32>, %w: i32) {
  affine.for %i = 0 to 3 {
    %at = affine.load %I[%i] : memref<3xindex>
    %old = memref.atomic_rmw addi %w, %H[%at] : (i32, memref<4xi32>) -> i32
  }
  return
}

// -----
// A lane of a gather that is masked off may be out of bounds.
// TARGET: [%at], %m, => [%at], %all,
// VERDICT: new-ub
func.func @f(%A: memref<6xf32>, %at: vector<2xi8>, %pad: vector<2xf32>) -> vector<2xf32> {
  %c1 = arith.constant 1 : index
  %end = arith.constant dense<5> : vector<2xi8>
  %all = arith.constant dense<true> : vector<2xi1>
  %m = arith.cmpi ult, %at, %end : vector<2xi8>
  %g = vector.gather %A[%c1] [%at], %m, %pad : memref<6xf32>, vector<2xi8>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  %r = arith.select %m, %g, %pad : vector<2xi1>, vector<2xf32>
  return %r : vector<2xf32>
}

// -----
// A `tosa.gather` chooses among rows.
// TARGET: %g, %g => %g, %h
// VERDICT: proved
func.func @f(%V: tensor<1x4x2xf32>, %I: tensor<1x3xi32>) -> tensor<1x3x2xf32> {
  %g = tosa.gather %V, %I : (tensor<1x4x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  %h = tosa.gather %V, %I : (tensor<1x4x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  %r = arith.addf %g, %g : tensor<1x3x2xf32>
  return %r : tensor<1x3x2xf32>
}
