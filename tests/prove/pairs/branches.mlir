// A store under a condition is a select.
// TARGET: scf.if %c { memref.store %x, %B[%i] : memref<40xi32> } => memref.store %s, %B[%i] : memref<40xi32>
// VERDICT: proved
func.func @f(%A: memref<40xi32>, %B: memref<40xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 40 {
    %x = affine.load %A[%i] : memref<40xi32>
    %c = arith.cmpi sgt, %x, %zero : i32
    %y = affine.load %B[%i] : memref<40xi32>
    %s = arith.select %c, %x, %y : i32
    scf.if %c { memref.store %x, %B[%i] : memref<40xi32> }
  }
  return
}

// -----
// Both arms count, whichever the first input takes.
// TARGET: sgt => sge
// VERDICT: wrong-result
func.func @f(%A: memref<40xi32>, %B: memref<40xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 40 {
    %x = affine.load %A[%i] : memref<40xi32>
    %c = arith.cmpi sgt, %x, %zero : i32
    %y = affine.load %B[%i] : memref<40xi32>
    %s = arith.select %c, %x, %y : i32
    scf.if %c { memref.store %x, %B[%i] : memref<40xi32> }
  }
  return
}

// -----
// A division stays under its guard.
// TARGET: %early = arith.addi => %early = arith.subi
// VERDICT: proved
func.func @f(%A: memref<40xi32>, %B: memref<40xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 40 {
    %x = affine.load %A[%i] : memref<40xi32>
    %c = arith.cmpi ne, %x, %zero : i32
    %y = affine.load %B[%i] : memref<40xi32>
    %early = arith.addi %y, %x : i32
    %r = scf.if %c -> i32 {
      %q = arith.divui %y, %x : i32
      scf.yield %q : i32
    } else {
      scf.yield %zero : i32
    }
    affine.store %r, %B[%i] : memref<40xi32>
  }
  return
}

// -----
// It may not be hoisted.
// TARGET: %early = arith.addi => %early = arith.divui
// VERDICT: new-ub
func.func @f(%A: memref<40xi32>, %B: memref<40xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 40 {
    %x = affine.load %A[%i] : memref<40xi32>
    %c = arith.cmpi ne, %x, %zero : i32
    %y = affine.load %B[%i] : memref<40xi32>
    %early = arith.addi %y, %x : i32
    %r = scf.if %c -> i32 {
      %q = arith.divui %y, %x : i32
      scf.yield %q : i32
    } else {
      scf.yield %zero : i32
    }
    affine.store %r, %B[%i] : memref<40xi32>
  }
  return
}

// -----
// A branch on an argument is merged, and does not pin it.
// TARGET: return %x => return %r
// VERDICT: wrong-result
// SOLVER: unknown
func.func @f(%x: i32) -> i32 {
  %k = arith.constant 1597334677 : i32
  %t = arith.constant 192837465 : i32
  %h = arith.muli %x, %k : i32
  %hit = arith.cmpi eq, %h, %t : i32
  %r = scf.if %hit -> i32 {
    scf.yield %k : i32
  } else {
    scf.yield %x : i32
  }
  return %x : i32
}

// -----
// Nor does one between blocks.
// TARGET: ^bb1(%x : i32), => ^bb1(%k : i32),
// VERDICT: wrong-result
// SOLVER: unknown
func.func @f(%x: i32) -> i32 {
  %k = arith.constant 1597334677 : i32
  %t = arith.constant 192837465 : i32
  %h = arith.muli %x, %k : i32
  %hit = arith.cmpi eq, %h, %t : i32
  cf.cond_br %hit, ^bb1(%x : i32), ^bb1(%x : i32)
  ^bb1(%r: i32):
  return %r : i32
}

// -----
// The cases of a switch are merged.
// TARGET: %x, %y => %y, %x
// VERDICT: proved
func.func @f(%A: memref<index>, %x: i32, %y: i32, %B: memref<i32>) -> i32 {
  %n = memref.load %A[] : memref<index>
  %r = scf.index_switch %n -> i32
  case 1 {
    %s = arith.addi %x, %y : i32
    memref.store %s, %B[] : memref<i32>
    scf.yield %s : i32
  }
  case 2 {
    scf.yield %x : i32
  }
  default {
    memref.store %x, %B[] : memref<i32>
    scf.yield %y : i32
  }
  return %r : i32
}

// -----
// A choice of buffers is taken case by case.
// TARGET: %c, %A, %B => %c, %A, %A
// VERDICT: wrong-result
func.func @f(%c: i1, %A: memref<f32>, %B: memref<f32>) -> f32 {
  %M = arith.select %c, %A, %B : memref<f32>
  %r = memref.load %M[] : memref<f32>
  return %r : f32
}

// -----
// A bound with few values is too.
// TARGET: %old, %x => %x, %old
// VERDICT: proved
func.func @f(%A: memref<index>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %cell = memref.load %A[] : memref<index>
  %n = arith.andi %cell, %c7 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x) -> f32 {
    %new = arith.addf %old, %x : f32
    scf.yield %new : f32
  }
  return %r : f32
}

// -----
// Any other bound that depends on data ends the proof.
// TARGET: %old, %x => %x, %old
// VERDICT: unknown
// SAYS: the upper bound of scf.for at line 5 depends on data
func.func @f(%A: memref<index>, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.load %A[] : memref<index>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%old = %x) -> f32 {
    %new = arith.addf %old, %x : f32
    scf.yield %new : f32
  }
  return %r : f32
}

// -----
// An assertion is kept.
// TARGET: %early = arith.addi => %early = arith.subi
// VERDICT: proved
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %early = arith.addi %y, %x : i32
  %c = arith.cmpi ne, %x, %zero : i32
  cf.assert %c, "zero"
  %q = arith.divui %y, %x : i32
  return %q : i32
}

// -----
// One that guards UB may not be dropped.
// TARGET: cf.assert %c, "zero" =>
// VERDICT: new-ub
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %early = arith.addi %y, %x : i32
  %c = arith.cmpi ne, %x, %zero : i32
  cf.assert %c, "zero"
  %q = arith.divui %y, %x : i32
  return %q : i32
}

// -----
// Nor may the UB come first.
// TARGET: %early = arith.addi => %early = arith.divui
// VERDICT: new-ub
func.func @f(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %early = arith.addi %y, %x : i32
  %c = arith.cmpi ne, %x, %zero : i32
  cf.assert %c, "zero"
  %q = arith.divui %y, %x : i32
  return %q : i32
}

// -----
// A print under a condition is taken case by case.
// TARGET: sgt => sge
// VERDICT: wrong-result
func.func @f(%A: memref<3xi32>, %B: memref<3xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 3 {
    %x = affine.load %A[%i] : memref<3xi32>
    %c = arith.cmpi sgt, %x, %zero : i32
    scf.if %c { vector.print %x : i32 }
  }
  return
}
