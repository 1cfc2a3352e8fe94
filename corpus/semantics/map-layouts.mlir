// A map that is a sum of multiples is a strided layout.
#rows = affine_map<(i, j)[width, first] -> (i * width + j + first)>
func.func @main() {
  %width = arith.constant 10 : index
  %first = arith.constant 3 : index
  %cells = memref.alloc()[%width, %first] : memref<2x4xi32, #rows>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %cells
    : memref<2x4xi32, #rows> -> memref<i32>, index, index, index, index, index
  // prints: 3
  vector.print %offset : index
  // prints: 10
  vector.print %strides#0 : index
  %seven = arith.constant 7 : i32
  affine.store %seven, %cells[1, 2] : memref<2x4xi32, #rows>
  %flat = memref.reinterpret_cast %base to offset: [0], sizes: [17], strides: [1] : memref<i32> to memref<17xi32>
  %same = affine.load %flat[15] : memref<17xi32>
  // prints: 7
  vector.print %same : i32
  return
}

// -----

#tiles = affine_map<(i)[size] -> (i floordiv size, i mod size)>
func.func @main() {
  %size = arith.constant 4 : index
  %cells = memref.alloc()[%size] : memref<10xindex, #tiles>
  affine.store %size, %cells[9] : memref<10xindex, #tiles>
  %last = affine.load %cells[9] : memref<10xindex, #tiles>
  // prints: 4
  vector.print %last : index
  return
}

// -----

func.func @main() {
  %size = arith.constant 4 : index
  %cells = memref.alloc()[%size] : memref<10xi32, affine_map<(i)[size] -> (i mod size)>> // error: two indices to one cell
  return
}

// -----

func.func @main() {
  %cells = memref.alloc() : memref<2x4xi32>
  %open = memref.cast %cells : memref<2x4xi32> to memref<2x4xi32, strided<[?, 1]>>
  %wider = memref.cast %open : memref<2x4xi32, strided<[?, 1]>> to memref<2x4xi32, affine_map<(i, j) -> (i * 8 + j)>> // error: strides or offset
  return
}
