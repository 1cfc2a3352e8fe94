// TARGET: linalg.matmul ins(%A, %B : memref<?x?xi32>, memref<?x?xi32>) => %k = memref.dim %A, %c0 : memref<?x?xi32> %n = memref.dim %B, %c1 : memref<?x?xi32> %a = memref.subview %A[0, 0] [%k, %k] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1]>> %b = memref.subview %B[0, 0] [%k, %n] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1]>> linalg.matmul ins(%a, %b : memref<?x?xi32, strided<[?, 1]>>, memref<?x?xi32, strided<[?, 1]>>)
// VERDICT: wrong-result
func.func @f(%A: memref<?x?xi32>, %B: memref<?x?xi32>, %C: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  linalg.matmul ins(%A, %B : memref<?x?xi32>, memref<?x?xi32>) outs(%C : memref<?x?xi32>)
  return
}
