// Dot products of 93 elements, as masked reads and reductions, repeated %reps times.
func.func @kernel(%A: memref<96x96xf32>, %B: memref<96x96xf32>, %C: memref<96x96xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c93 = arith.constant 93 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c96 step %c1 {
    scf.for %j = %c0 to %c96 step %c1 {
      %start = memref.load %C[%i, %j] : memref<96x96xf32>
      %sum = scf.for %k = %c0 to %c93 step %c8 iter_args(%acc = %start) -> f32 {
        %left = arith.subi %c93, %k : index
        %mask = vector.create_mask %left : vector<8xi1>
        %a = vector.transfer_read %A[%i, %k], %zero, %mask {in_bounds = [true]} : memref<96x96xf32>, vector<8xf32>
        %b = vector.transfer_read %B[%j, %k], %zero, %mask {in_bounds = [true]} : memref<96x96xf32>, vector<8xf32>
        %p = arith.mulf %a, %b : vector<8xf32>
        %next = vector.reduction <add>, %p, %acc : vector<8xf32> into f32
        scf.yield %next : f32
      }
      memref.store %sum, %C[%i, %j] : memref<96x96xf32>
    }
  }
  return
}

func.func @main() {
  %reps = arith.constant 5 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %A = memref.alloc() : memref<96x96xf32>
  %B = memref.alloc() : memref<96x96xf32>
  %C = memref.alloc() : memref<96x96xf32>
  affine.for %i = 0 to 96 {
    affine.for %j = 0 to 96 {
      %n = affine.apply affine_map<(i, j) -> ((i * 3 + j) mod 7)>(%i, %j)
      %m = arith.index_cast %n : index to i32
      %x = arith.sitofp %m : i32 to f32
      affine.store %x, %A[%i, %j] : memref<96x96xf32>
      affine.store %x, %B[%j, %i] : memref<96x96xf32>
      affine.store %x, %C[%i, %j] : memref<96x96xf32>
    }
  }
  scf.for %r = %c0 to %reps step %c1 {
    func.call @kernel(%A, %B, %C) : (memref<96x96xf32>, memref<96x96xf32>, memref<96x96xf32>) -> ()
  }
  %cell = memref.load %C[%c1, %c1] : memref<96x96xf32>
  vector.print %cell : f32
  return
}
