// Ops that may use the adapter's own subgroups, in a block of two dimensions whose last subgroup is not full.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c30 = arith.constant 30 : index
  %out = memref.alloc() : memref<4x35xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c7, %sz = %c1) {
    %me = affine.linearize_index [%ty, %tx] by (7, 5) : index
    %byte = arith.index_cast %me : index to i8
    %wrapped = gpu.subgroup_reduce add %byte uniform : (i8) -> i8
    %first = arith.extsi %wrapped : i8 to i64
    affine.store %first, %out[0, symbol(%me)] : memref<4x35xi64>
    %twenty = arith.constant 20 : i8
    %signed = arith.subi %byte, %twenty : i8
    %largest = gpu.all_reduce maxui %signed uniform {} : (i8) -> i8
    %second = arith.extsi %largest : i8 to i64
    affine.store %second, %out[1, symbol(%me)] : memref<4x35xi64>
    %long = arith.index_cast %me : index to i64
    %large = arith.constant 10000000000 : i64
    %scaled = arith.muli %long, %large : i64
    %pairs = gpu.subgroup_reduce add %scaled uniform cluster(size = 2, stride = 2) : (i64) -> i64
    affine.store %pairs, %out[2, symbol(%me)] : memref<4x35xi64>
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %next, %valid = gpu.shuffle down %scaled, %one, %three : i64
    %fourth = arith.select %valid, %next, %long : i64
    affine.store %fourth, %out[3, symbol(%me)] : memref<4x35xi64>
    gpu.terminator
  }
  %last = vector.load %out[%c0, %c30] : memref<4x35xi64>, vector<4x5xi64>
  %r0 = vector.extract %last[0] : vector<5xi64> from vector<4x5xi64>
  vector.print %r0 : vector<5xi64>  // prints: ( -16, -16, 99, 99, 99 )
  %r1 = vector.extract %last[1] : vector<5xi64> from vector<4x5xi64>
  vector.print %r1 : vector<5xi64>  // prints: ( -1, -1, -1, -1, -1 )
  %r2 = vector.extract %last[2] : vector<5xi64> from vector<4x5xi64>
  vector.print %r2 : vector<5xi64>  // prints: ( 580000000000, 600000000000, 660000000000, 330000000000, 660000000000 )
  %r3 = vector.extract %last[3] : vector<5xi64> from vector<4x5xi64>
  vector.print %r3 : vector<5xi64>  // prints: ( 30, 31, 330000000000, 340000000000, 34 )
  return
}
