// Affine dimensions and symbols, and the rules of loops and reductions.
func.func @f(%a: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %j = affine.load %a[%i] : memref<4xindex>
    affine.store %j, %a[%j] : memref<4xindex> // error: no valid affine dimension
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %i { // error: no valid affine symbol
    }
  }
  return
}

// -----

func.func @f(%a: memref<4xi8>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[symbol(%i)] : memref<4xi8> // error: no valid affine symbol
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    %j = affine.apply affine_map<()[s] -> (s)>()[%i] // error: no valid affine symbol
  }
  return
}

// -----

func.func @f(%a: memref<4xi8>, %n: index) {
  scf.for %i = %n to %n step %n {
    %x = affine.load %a[%i] : memref<4xi8> // error: no valid affine dimension
  }
  return
}

// -----

func.func @f(%a: memref<4xi8>, %n: index) {
  %r = affine.for %i = 0 to 4 iter_args(%j = %n) -> index {
    %x = affine.load %a[%j] : memref<4xi8> // error: no valid affine dimension
    affine.yield %j : index
  }
  return
}

// -----

func.func @f(%n: index) {
  %x = affine.apply affine_map<(i) -> (i * i)>(%n) // error: not affine
  return
}

// -----

func.func @f(%x: i8) {
  %r = affine.parallel (%i) = (0) to (4) reduce ("maximumf") -> i8 { // error: cannot reduce i8 with `maximumf`
    affine.yield %x : i8
  }
  return
}

// -----

func.func @f(%x: index) {
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> index { // error: cannot reduce index
    affine.yield %x : index
  }
  return
}

// -----

func.func @f(%n: index, %x: i8) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i8 {
    scf.reduce // error: where (i8) are expected
  }
  return
}

// -----

func.func @f(%n: index, %x: i8) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i8 {
    scf.reduce(%x : i8) {
    ^bb0(%a: i8, %b: i8):
      scf.reduce.return %n : index // error: where (i8) are expected
    }
  }
  return
}

// -----

func.func @f(%c: i1) {
  %r = scf.if %c -> i1 { // error: needs an `else`
    scf.yield %c : i1
  }
  return
}
