// Attributes, types, aliases, locations, and ops that nobody knows.
#tile = affine_map<(i, j)[n] -> (i floordiv 4, (j - n * 2) mod 3, -i + 7 - (j + 1), i ceildiv n)>
#window = affine_set<(i)[n] : (i >= 2, i <= n, i mod 2 == 0)>
!buffer = memref<4x?xf32, strided<[?, 1], offset: ?>, 3>
#here = loc("file.mlir":1:2)
module @outer attributes {demo.flag, demo.nested = {b = [1, 2.5, "x\22\0A"], a = @outer::@"odd name"}} {
  memref.global "private" constant @table : memref<2x2xi8> = dense<[[1, -2], [255, 4]]> {alignment = 16 : i64}
  memref.global @scratch : memref<3xf16> = uninitialized
  func.func private @external(!buffer {demo.role = "in"}, tensor<*xbf16>) -> (vector<2x[4]xi1> {demo.out}, (i32) -> i32)
  func.func @values(%wide: i128 loc(#here)) {
    %0 = arith.constant dense<"0x0000803F00000040"> : tensor<2xf32> loc(#here)
    %1 = arith.constant 0x7FC00001 : f32
    %2 = arith.constant -9223372036854775808 : i64
    %3 = arith.constant 170141183460469231731687303715884105727 : i128
    %4 = arith.constant 1.5 : f8E4M3FN
    %5 = arith.constant dense<[true, false]> : vector<2xi1>
    %6 = arith.constant dense<> : tensor<0x2xindex>
    %7 = arith.constant dense<(1.0, -2.0)> : tensor<complex<f32>>
    %8 = arith.constant 1.0e-45 : f32
    %9:2 = "demo.op"(%3, %wide) <{kept = array<i1: true, false>}> ({
      "demo.use"(%later) : (i1) -> ()
      %later = "demo.def"() : () -> i1
    }, {}) {map = #tile, set = #window, other = #demo.thing<[1], "a > b">, top = 255 : ui8} : (i128, i128) -> (!buffer, !demo.box<i1>)
    "demo.use"(%9#1) {floats = array<f32: 1.0>, ty = tuple<!buffer, none>} : (!demo.box<i1>) -> ()
    return
  }
}
