// `run` takes vscale to be 1. The pairs under `tests/pairs/` try other values.
func.func @main() {
  %vscale = vector.vscale
  // prints: 1
  vector.print %vscale : index
  %step = vector.step : vector<[4]xindex>
  %part = arith.constant dense<[7, 8]> : vector<2xindex>
  %mixed = vector.scalable.insert %part, %step[2] : vector<2xindex> into vector<[4]xindex>
  // prints: ( 0, 1, 7, 8 )
  vector.print %mixed : vector<[4]xindex>
  %first = vector.scalable.extract %mixed[2] : vector<[2]xindex> from vector<[4]xindex>
  // prints: ( 7, 8 )
  vector.print %first : vector<[2]xindex>
  return
}

// -----

func.func @main() {
  %step = vector.step : vector<[4]xindex>
  %beyond = vector.scalable.extract %step[4] : vector<2xindex> from vector<[4]xindex>
  %lane = vector.extract %beyond[0] : index from vector<2xindex>
  %cells = memref.alloca() : memref<8xindex>
  memref.store %lane, %cells[%lane] : memref<8xindex> // error: poison
  return
}
