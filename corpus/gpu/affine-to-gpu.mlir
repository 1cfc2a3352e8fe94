// Upstream skips its checks when one of the two counts is 0.
// CHANGED-BY: convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=1}
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=0 gpu-thread-dims=2} => needs 2 perfectly nested loops
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %cells = memref.get_global @cells : memref<8xindex>
  affine.for %i = 1 to 8 step 3 {
    affine.store %i, %cells[%i] : memref<8xindex>
  }
  %r6 = memref.load %cells[%c6] : memref<8xindex>
  vector.print %r6 : index  // prints: 1
  %r7 = memref.load %cells[%c7] : memref<8xindex>
  vector.print %r7 : index  // prints: 7
  return
}
// -----
// Upstream crashes on iter_args.
// REFUSED-BY: convert-affine-for-to-gpu{gpu-block-dims=1 gpu-thread-dims=0} => has iter_args
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cells = memref.get_global @cells : memref<8xindex>
  %sum = affine.for %i = 0 to 4 iter_args(%partial = %c1) -> index {
    %next = arith.addi %partial, %i : index
    affine.yield %next : index
  }
  memref.store %sum, %cells[%c0] : memref<8xindex>
  %r0 = memref.load %cells[%c0] : memref<8xindex>
  vector.print %r0 : index  // prints: 7
  return
}
// -----
// REFUSED-BY: convert-affine-for-to-gpu => changes with a loop around it
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c5 = arith.constant 5 : index
  %cells = memref.get_global @cells : memref<8xindex>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %i, %cells[%i * 2 + %j] : memref<8xindex>
    }
  }
  %r5 = memref.load %cells[%c5] : memref<8xindex>
  vector.print %r5 : index  // prints: 2
  return
}
// -----
// Upstream makes no dependence check.
// REFUSED-BY: convert-affine-for-to-gpu => may break a dependence
// CAUGHT: convert-affine-for-to-gpu{force} => race
memref.global @cells : memref<8xindex> = dense<1>
func.func @main() {
  %c1 = arith.constant 1 : index
  %cells = memref.get_global @cells : memref<8xindex>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %old = memref.load %cells[%i] : memref<8xindex>
      %new = arith.addi %old, %j : index
      memref.store %new, %cells[%i] : memref<8xindex>
    }
  }
  %r1 = memref.load %cells[%c1] : memref<8xindex>
  vector.print %r1 : index  // prints: 7
  return
}
