// A triangular update in place, with a condition in its innermost loop, repeated %reps times.
func.func @kernel(%A: memref<96x96xf32>, %B: memref<96x96xf32>, %C: memref<96x96xf32>) {
  affine.for %i = 0 to 96 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.for %k = 0 to 96 {
        affine.if affine_set<(j, k) : (j - k + 40 >= 0)>(%j, %k) {
          %a = affine.load %A[%i, %k] : memref<96x96xf32>
          %b = affine.load %B[%j, %k] : memref<96x96xf32>
          %c = affine.load %C[%i, %j] : memref<96x96xf32>
          %p = arith.mulf %a, %b : f32
          %s = arith.subf %c, %p : f32
          affine.store %s, %C[%i, %j] : memref<96x96xf32>
        }
      }
    }
  }
  return
}

func.func @main() {
  %reps = arith.constant 10 : index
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
