// A sum of 16-bit floats rounds at each step. Above 2048 the values of f16 are 2 apart, and so are those of bf16 above 256.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %halves = memref.alloc() : memref<f16>
  %start = arith.constant 2047.0 : f16
  memref.store %start, %halves[] : memref<f16>
  %brains = memref.alloc() : memref<bf16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f16
    %old = memref.atomic_rmw addf %one, %halves[] : (f16, memref<f16>) -> f16
    %term = arith.constant 87.0 : bf16
    %sum = gpu.all_reduce add %term uniform {} : (bf16) -> bf16
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      memref.store %sum, %brains[] : memref<bf16>
    }
    gpu.terminator
  }
  %half = memref.load %halves[] : memref<f16>
  vector.print %half : f16  // prints: 2048
  %brain = memref.load %brains[] : memref<bf16>
  vector.print %brain : bf16  // prints: 260
  return
}
// -----
// Every result within WGSL's accuracy prints the same three digits.
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %two = arith.constant 2.0 : f32
    %exp = math.exp %two : f32
    %log = math.log %two : f32
    %sin = math.sin %two : f32
    gpu.printf "%.2f %.2f %.2f\n", %exp, %log, %sin : f32, f32, f32  // prints: 7.39 0.69 0.91
    gpu.terminator
  }
  return
}
// -----
// NOT-ON: gpu => math.sin outside the range that has a stated accuracy
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %four = arith.constant 4.0 : f32
    %sin = math.sin %four : f32
    gpu.printf "%.2f\n", %sin : f32  // prints: -0.76
    gpu.terminator
  }
  return
}
// -----
// An integer has no negative zero, so the sign of -0.5 is lost on the way through one.
func.func @main() {
  %c1 = arith.constant 1 : index
  %cell = memref.alloc() : memref<f32>
  %start = arith.constant -0.5 : f32
  memref.store %start, %cell[] : memref<f32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %fraction = memref.load %cell[] : memref<f32>
    %integer = arith.fptosi %fraction : f32 to i32
    %whole = arith.sitofp %integer : i32 to f32
    memref.store %whole, %cell[] : memref<f32>
    gpu.terminator
  }
  %result = memref.load %cell[] : memref<f32>
  %bits = arith.bitcast %result : f32 to i32
  vector.print %bits : i32  // prints: 0
  return
}
// -----
// A choice between a zero and a one keeps the sign of the zero.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %cells = memref.alloc() : memref<2xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %is_second = arith.cmpi eq, %bx, %c1 : index
    %minus_one = arith.constant -1.0 : f32
    %zero = arith.constant 0.0 : f32
    %chosen = arith.select %is_second, %minus_one, %zero : f32
    memref.store %chosen, %cells[%bx] : memref<2xf32>
    gpu.terminator
  }
  %first = memref.load %cells[%c0] : memref<2xf32>
  %bits = arith.bitcast %first : f32 to i32
  vector.print %bits : i32  // prints: 0
  return
}
