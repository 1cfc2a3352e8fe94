memref.global "private" constant @weights : memref<2xf32> = dense_resource<floats>

func.func @main() {
  %sparse = arith.constant sparse<[[0, 1], [1, 2]], [5, -7]> : vector<2x3xi32>
  // prints: ( ( 0, 5, 0 ), ( 0, 0, -7 ) )
  vector.print %sparse : vector<2x3xi32>
  %splat = arith.constant sparse<[0, 2], 1.5> : vector<3xf32>
  // prints: ( 1.5, 0, 1.5 )
  vector.print %splat : vector<3xf32>
  %none = arith.constant sparse<> : vector<2xi8>
  // prints: ( 0, 0 )
  vector.print %none : vector<2xi8>
  %hex = arith.constant dense<"0x0100FEFF"> : vector<2xi16>
  // prints: ( 1, -2 )
  vector.print %hex : vector<2xi16>
  %blob = arith.constant dense_resource<"some integers"> : vector<3xi16>
  // prints: ( 1, -2, 258 )
  vector.print %blob : vector<3xi16>
  %weights = memref.get_global @weights : memref<2xf32>
  %second = affine.load %weights[1] : memref<2xf32>
  // prints: 2
  vector.print %second : f32
  return
}

{-#
  dialect_resources: {
    builtin: {
      floats: "0x040000000000803F00000040",
      "some integers": "0x020000000100FEFF0201"
    }
  }
#-}

// -----

func.func @main() {
  %elided = arith.constant dense_resource<__elided__> : vector<2xi32> // inconclusive: constant
  vector.print %elided : vector<2xi32>
  return
}
