// A matmul as upstream lowers a contraction: extracts, broadcasts and fused multiply-adds, repeated %reps times.
func.func @kernel(%A: memref<96x96xf32>, %B: memref<96x96xf32>, %C: memref<96x96xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c96 = arith.constant 96 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c96 step %c4 {
    scf.for %j = %c0 to %c96 step %c8 {
      %start = vector.transfer_read %C[%i, %j], %zero : memref<96x96xf32>, vector<4x8xf32>
      %sum = scf.for %k = %c0 to %c96 step %c1 iter_args(%acc = %start) -> vector<4x8xf32> {
        %a = vector.load %A[%k, %i] : memref<96x96xf32>, vector<4xf32>
        %b = vector.load %B[%k, %j] : memref<96x96xf32>, vector<8xf32>
        %a0 = vector.extract %a[0] : f32 from vector<4xf32>
        %s0 = vector.broadcast %a0 : f32 to vector<8xf32>
        %old0 = vector.extract %acc[0] : vector<8xf32> from vector<4x8xf32>
        %f0 = vector.fma %s0, %b, %old0 : vector<8xf32>
        %t0 = vector.insert %f0, %acc[0] : vector<8xf32> into vector<4x8xf32>
        %a1 = vector.extract %a[1] : f32 from vector<4xf32>
        %s1 = vector.broadcast %a1 : f32 to vector<8xf32>
        %old1 = vector.extract %acc[1] : vector<8xf32> from vector<4x8xf32>
        %f1 = vector.fma %s1, %b, %old1 : vector<8xf32>
        %t1 = vector.insert %f1, %t0[1] : vector<8xf32> into vector<4x8xf32>
        %a2 = vector.extract %a[2] : f32 from vector<4xf32>
        %s2 = vector.broadcast %a2 : f32 to vector<8xf32>
        %old2 = vector.extract %acc[2] : vector<8xf32> from vector<4x8xf32>
        %f2 = vector.fma %s2, %b, %old2 : vector<8xf32>
        %t2 = vector.insert %f2, %t1[2] : vector<8xf32> into vector<4x8xf32>
        %a3 = vector.extract %a[3] : f32 from vector<4xf32>
        %s3 = vector.broadcast %a3 : f32 to vector<8xf32>
        %old3 = vector.extract %acc[3] : vector<8xf32> from vector<4x8xf32>
        %f3 = vector.fma %s3, %b, %old3 : vector<8xf32>
        %t3 = vector.insert %f3, %t2[3] : vector<8xf32> into vector<4x8xf32>
        scf.yield %t3 : vector<4x8xf32>
      }
      vector.transfer_write %sum, %C[%i, %j] : vector<4x8xf32>, memref<96x96xf32>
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
