// Iterations of a parallel loop may not update one cell.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %k7 = arith.constant 7 : i32
  %a = memref.get_global @a : memref<4xi32>
  %o = memref.alloc() : memref<i32>
  memref.store %k7, %o[] : memref<i32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]} ins(%a : memref<4xi32>) outs(%o : memref<i32>) { // error: data race
  ^bb0(%x: i32, %s: i32):
    %t = arith.addi %x, %s : i32
    linalg.yield %t : i32
  }
  %e = memref.load %o[] : memref<i32>
  vector.print %e : i32
  return
}

// -----

// Its twin is defined.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %k7 = arith.constant 7 : i32
  %a = memref.get_global @a : memref<4xi32>
  %o = memref.alloc() : memref<i32>
  memref.store %k7, %o[] : memref<i32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%a : memref<4xi32>) outs(%o : memref<i32>) {
  ^bb0(%x: i32, %s: i32):
    %t = arith.addi %x, %s : i32
    linalg.yield %t : i32
  }
  %e = memref.load %o[] : memref<i32>
  vector.print %e : i32 // prints: 17
  return
}

// -----

// Nor may they update one element of a tensor.
func.func @main() {
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %o = arith.constant dense<0> : tensor<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]} ins(%a : tensor<4xi32>) outs(%o : tensor<i32>) { // error: data race
  ^bb0(%x: i32, %s: i32):
    %t = arith.addi %x, %s : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  %e = tensor.extract %r[] : tensor<i32>
  vector.print %e : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %o = arith.constant dense<0> : tensor<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} ins(%a : tensor<4xi32>) outs(%o : tensor<i32>) {
  ^bb0(%x: i32, %s: i32):
    %t = arith.addi %x, %s : i32
    linalg.yield %t : i32
  } -> tensor<i32>
  %e = tensor.extract %r[] : tensor<i32>
  vector.print %e : i32 // prints: 10
  return
}

// -----

// They may all write the same value to it.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %o = arith.constant dense<0> : tensor<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]} ins(%a : tensor<4xi32>) outs(%o : tensor<i32>) { // error: data race
  ^bb0(%x: i32, %s: i32):
    linalg.yield %x : i32
  } -> tensor<i32>
  %e = tensor.extract %r[] : tensor<i32>
  vector.print %e : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %a = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %o = arith.constant dense<0> : tensor<i32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]} ins(%a : tensor<4xi32>) outs(%o : tensor<i32>) {
  ^bb0(%x: i32, %s: i32):
    linalg.yield %k7 : i32
  } -> tensor<i32>
  %e = tensor.extract %r[] : tensor<i32>
  vector.print %e : i32 // prints: 7
  return
}

// -----

// The loops of a named op are parallel too, so its output may not be a shifted view of its input.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %a = memref.get_global @a : memref<4xi32>
  %low = memref.subview %a[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  %high = memref.subview %a[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
  linalg.copy ins(%low : memref<2xi32, strided<[1]>>) outs(%high : memref<2xi32, strided<[1], offset: 1>>) // error: data race
  return
}

// -----

// Its twin is defined.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %a = memref.get_global @a : memref<4xi32>
  %low = memref.subview %a[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  %high = memref.subview %a[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
  linalg.copy ins(%low : memref<2xi32, strided<[1]>>) outs(%high : memref<2xi32, strided<[1], offset: 2>>)
  vector.print str "done\n" // prints: done
  return
}

// -----

// The effects of a payload count.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<4xi32>
  %o = memref.alloc() : memref<4xi32>
  %n = memref.alloc() : memref<4xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xi32>) outs(%o : memref<4xi32>) {
  ^bb0(%x: i32, %s: i32):
    %i = linalg.index 0 : index
    memref.store %x, %n[%c0] : memref<4xi32> // error: data race
    linalg.yield %x : i32
  }
  return
}

// -----

// Its twin is defined.
memref.global "private" @a : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<4xi32>
  %o = memref.alloc() : memref<4xi32>
  %n = memref.alloc() : memref<4xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xi32>) outs(%o : memref<4xi32>) {
  ^bb0(%x: i32, %s: i32):
    %i = linalg.index 0 : index
    memref.store %x, %n[%i] : memref<4xi32>
    linalg.yield %x : i32
  }
  vector.print str "done\n" // prints: done
  return
}

// -----

// The elements of a generated tensor are computed in no particular order.
func.func @main() {
  %c0 = arith.constant 0 : index
  %n = memref.alloc() : memref<4xindex>
  %r = tensor.generate {
  ^bb0(%i: index):
    memref.store %i, %n[%c0] : memref<4xindex> // error: data race
    tensor.yield %i : index
  } : tensor<4xindex>
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %n = memref.alloc() : memref<4xindex>
  %r = tensor.generate {
  ^bb0(%i: index):
    memref.store %i, %n[%i] : memref<4xindex>
    tensor.yield %i : index
  } : tensor<4xindex>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A combiner may run outside any iteration, so it cannot use a value of one.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%c0) -> index { // inconclusive: a value of the current iteration
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      %more = arith.addi %sum, %i : index
      scf.reduce.return %more : index
    }
  }
  vector.print %r : index
  return
}

// -----

// Its twin uses a value from outside the loop.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      %more = arith.addi %sum, %c1 : index
      scf.reduce.return %more : index
    }
  }
  vector.print %r : index // prints: 3
  return
}

// -----

// Nor can that of a GPU reduction use a value that differs between work items.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    %id = arith.index_cast %i : index to i32
    %r = gpu.all_reduce %k7 uniform { // inconclusive: differs between work items
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      %more = arith.addi %sum, %id : i32
      gpu.yield %more : i32
    } : (i32) -> i32
    gpu.terminator
  }
  return
}

// -----

// Its twin uses the id of the block.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c2, %by = %c1, %bz = %c1) {
    %id = arith.index_cast %x : index to i32
    %r = gpu.all_reduce %k7 uniform {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      %more = arith.addi %sum, %id : i32
      gpu.yield %more : i32
    } : (i32) -> i32
    gpu.terminator
  }
  vector.print str "done\n" // prints: done
  return
}
