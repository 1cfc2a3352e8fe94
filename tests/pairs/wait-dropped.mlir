// The caller reads the argument while the op may still write it.
// TARGET: gpu.wait [%token] =>
// VERDICT: race
func.func @f(%m: memref<4xi32>, %x: i32) {
  %token = gpu.memset async %m, %x : memref<4xi32>, i32
  gpu.wait [%token]
  return
}
