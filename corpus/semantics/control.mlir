// All iter_args update at once, and a loop with no trips gives its inits.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %a, %b = affine.for %i = 0 to 5 iter_args(%x = %k0, %y = %k1) -> (i32, i32) {
    %s = arith.addi %x, %y : i32
    affine.yield %y, %s : i32, i32
  }
  %p, %q = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (i32, i32) {
    scf.yield %y, %x : i32, i32
  }
  %r = affine.for %i = max affine_map<()[s] -> (s, 2)>()[%c7] to min affine_map<()[s] -> (s, 9)>()[%c7] iter_args(%x = %q) -> i32 {
    affine.yield %k0 : i32
  }
  vector.print %p : i32 // prints: 8
  vector.print %r : i32 // prints: 5
  return
}

// -----

// While loops, switches and unstructured regions.
func.func @main() {
  %c5 = arith.constant 5 : index
  %k6 = arith.constant 6 : i32
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  %k50 = arith.constant 50 : i32
  %steps:2 = scf.while (%n = %k6, %count = %k0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %k1 : i32
    scf.condition(%more) %count, %n : i32, i32
  } do {
  ^bb0(%count: i32, %n: i32):
    %next = scf.execute_region -> i32 {
      %parity = arith.andi %n, %k1 : i32
      cf.switch %parity : i32, [default: ^odd, 0: ^even(%k2 : i32)]
    ^even(%by: i32):
      %half = arith.divui %n, %by : i32
      scf.yield %half : i32
    ^odd:
      %triple = arith.muli %n, %k3 : i32
      %up = arith.addi %triple, %k1 : i32
      scf.yield %up : i32
    }
    %counted = arith.addi %count, %k1 : i32
    scf.yield %next, %counted : i32, i32
  }
  vector.print %steps#0 : i32 // prints: 8
  %picked = scf.index_switch %c5 -> i32
  case 2 { scf.yield %k2 : i32 }
  case 5 { scf.yield %k50 : i32 }
  default { scf.yield %k0 : i32 }
  vector.print %picked : i32 // prints: 50
  return
}

// -----

// Affine division rounds as in mathematics.
func.func @main() {
  %cm7 = arith.constant -7 : index
  %d:3 = affine.delinearize_index %cm7 into (2, 3) : index, index, index
  %q = affine.apply affine_map<(d) -> ((d floordiv 2) * 100 + (d ceildiv 2) * 10 + d mod 2)>(%cm7)
  %v = vector.from_elements %d#0, %d#1, %d#2, %q : vector<4xindex>
  %w = arith.index_cast %v : vector<4xindex> to vector<4xi32>
  vector.print %w : vector<4xi32> // prints: ( -2, 1, 2, -429 )
  return
}

// -----

// Parallel reductions: identities with no trips, and an init that counts once.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c8 = arith.constant 8 : index
  %c3 = arith.constant 3 : index
  %c1000 = arith.constant 1000 : index
  %k7 = arith.constant 7 : i32
  %f1 = arith.constant 1.0 : f32
  %none:2 = affine.parallel (%i) = (3) to (3) reduce ("muli", "maximumf") -> (i32, f32) {
    affine.yield %k7, %f1 : i32, f32
  }
  vector.print %none#0 : i32 // prints: 1
  vector.print %none#1 : f32 // prints: -inf
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c10, %c8) step (%c1, %c3) init (%c1000) -> index {
    %p = arith.muli %i, %j : index
    scf.reduce(%p : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }
  }
  vector.print %sum : index // prints: 1540
  return
}

// -----

func.func @main() {
  omp.parallel {}
  vector.print str "done\n" // prints: done
  return
}
