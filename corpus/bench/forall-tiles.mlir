// A linalg.matmul on subviews of 8 x 8 in an scf.forall, repeated %reps times.
func.func @kernel(%A: memref<96x96xf32>, %B: memref<96x96xf32>, %C: memref<96x96xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c96 = arith.constant 96 : index
  scf.forall (%i, %j) = (0, 0) to (96, 96) step (8, 8) {
    %c = memref.subview %C[%i, %j] [8, 8] [1, 1] : memref<96x96xf32> to memref<8x8xf32, strided<[96, 1], offset: ?>>
    scf.for %k = %c0 to %c96 step %c8 {
      %a = memref.subview %A[%i, %k] [8, 8] [1, 1] : memref<96x96xf32> to memref<8x8xf32, strided<[96, 1], offset: ?>>
      %b = memref.subview %B[%k, %j] [8, 8] [1, 1] : memref<96x96xf32> to memref<8x8xf32, strided<[96, 1], offset: ?>>
      linalg.matmul ins(%a, %b : memref<8x8xf32, strided<[96, 1], offset: ?>>, memref<8x8xf32, strided<[96, 1], offset: ?>>)
          outs(%c : memref<8x8xf32, strided<[96, 1], offset: ?>>)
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
