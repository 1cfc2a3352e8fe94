// Integers wider than 64 bits.

func.func @show(%value: i128) {
  %c64 = arith.constant 64 : i128
  %shifted = arith.shrsi %value, %c64 : i128
  %high = arith.trunci %shifted : i128 to i64
  %low = arith.trunci %value : i128 to i64
  %both = vector.from_elements %high, %low : vector<2xi64>
  vector.print %both : vector<2xi64>
  return
}

memref.global "private" @table : memref<2xi128> = dense<[-1, 18446744073709551618]>

func.func @main() {
  %ones = arith.constant -1 : i64
  %wide = arith.extui %ones : i64 to i128
  %square = arith.muli %wide, %wide : i128
  // prints: ( -2, 1 )
  func.call @show(%square) : (i128) -> ()
  %root = arith.divui %square, %wide : i128
  // prints: ( 0, -1 )
  func.call @show(%root) : (i128) -> ()
  %low, %high = arith.mului_extended %square, %square : i128
  // prints: ( -4, 5 )
  func.call @show(%high) : (i128) -> ()

  %table = memref.get_global @table : memref<2xi128>
  %c0 = arith.constant 0 : index
  %pair = vector.load %table[%c0] : memref<2xi128>, vector<2xi128>
  %five = arith.constant dense<5> : vector<2xi128>
  %is_less = arith.cmpi slt, %pair, %five : vector<2xi128>
  %largest = arith.select %is_less, %five, %pair : vector<2xi1>, vector<2xi128>
  %floats = arith.sitofp %largest : vector<2xi128> to vector<2xf64>
  // prints: ( 5, 1.84467e+19 )
  vector.print %floats : vector<2xf64>
  %second = vector.extract %floats[1] : f64 from vector<2xf64>
  %back = arith.fptosi %second : f64 to i128
  // prints: ( 1, 0 )
  func.call @show(%back) : (i128) -> ()

  // The 65th bit is the sign.
  %narrower = arith.trunci %back : i128 to i65
  %extended = arith.extsi %narrower : i65 to i128
  // prints: ( -1, 0 )
  func.call @show(%extended) : (i128) -> ()
  return
}

// -----

func.func @main() {
  %largest = arith.constant 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF : i128
  %sum = arith.addi %largest, %largest overflow<nsw> : i128
  %low = arith.trunci %sum : i128 to i32
  vector.print %low : i32 // error: poison
  return
}

// -----

func.func @main() {
  %smallest = arith.constant -170141183460469231731687303715884105728 : i128
  %minus_one = arith.constant -1 : i128
  %quotient = arith.divsi %smallest, %minus_one : i128 // error: smallest integer
  return
}
