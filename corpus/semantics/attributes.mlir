// An unknown property may change what an op means.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %r = "arith.addi"(%k7, %k7) <{saturate}> : (i32, i32) -> i32 // inconclusive: the attribute `saturate` of arith.addi
  vector.print %r : i32
  return
}

// -----

// A discardable attribute may not.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %r = "arith.addi"(%k7, %k7) {saturate} : (i32, i32) -> i32
  vector.print %r : i32 // prints: 14
  return
}

// -----

// That holds for a terminator too.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    "scf.yield"() <{leave}> : () -> () // inconclusive: `leave` of scf.yield
  }
  return
}

// -----

// Its twin runs.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    "scf.yield"() : () -> ()
  }
  vector.print str "done\n" // prints: done
  return
}

// -----

// And for a function, once it is called.
"func.func"() <{sym_name = "f", function_type = () -> (), convention = 1}> ({ // inconclusive: `convention` of func.func
  return
}) : () -> ()
func.func @main() {
  func.call @f() : () -> ()
  return
}

// -----

// Its twin does not call it.
"func.func"() <{sym_name = "f", function_type = () -> (), convention = 1}> ({
  return
}) : () -> ()
func.func @main() {
  vector.print str "done\n" // prints: done
  return
}

// -----

// And for a global, once it is used.
"memref.global"() <{sym_name = "g", type = memref<i32>, initial_value, thread_local}> : () -> ()
func.func @main() {
  %m = memref.get_global @g : memref<i32> // inconclusive: `thread_local` of memref.global
  return
}

// -----

// Its twin runs.
"memref.global"() <{sym_name = "g", type = memref<i32>, initial_value}> : () -> ()
func.func @main() {
  %m = memref.get_global @g : memref<i32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A name that has a meaning on other ops is not taken for a discardable attribute.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %r = arith.extsi %k7 {nonNeg} : i32 to i64 // inconclusive: `nonNeg` of arith.extsi
  return
}

// -----

// Its twin runs.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %r = arith.extsi %k7 {note} : i32 to i64
  vector.print str "done\n" // prints: done
  return
}

// -----

// `index` is always 64 bits wide here.
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>} {
  func.func @main() { // inconclusive: `dlti.dl_spec` of builtin.module
    return
  }
}

// -----

// Its twin runs.
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 64 : i32>>} {
  func.func @main() {
    vector.print str "done\n" // prints: done
    return
  }
}

// -----

// An attribute that we know may still have no meaning here.
func.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %v = "llvm.load"(%p) <{invariant}> : (!llvm.ptr) -> i32 // inconclusive: `invariant` of llvm.load
  return
}

// -----

// Its twin has a hint.
func.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %v = "llvm.load"(%p) <{nontemporal}> : (!llvm.ptr) -> i32
  vector.print str "done\n" // prints: done
  return
}

// -----

// `linalg.conv_1d` has no strides and `linalg.dot` no cast, so upstream ignores those attributes. It ignores the cast of
// `linalg.batch_reduce_matmul` as well.
// warning: MLIR 22 ignores this `cast`
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %in = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %filter = arith.constant dense<1> : tensor<1xi32>
  %out = arith.constant dense<0> : tensor<2xi32>
  %conv = linalg.conv_1d {strides = dense<2> : tensor<1xi64>} ins(%in, %filter : tensor<3xi32>, tensor<1xi32>) outs(%out : tensor<2xi32>) -> tensor<2xi32>
  %second = tensor.extract %conv[%c1] : tensor<2xi32>
  vector.print %second : i32 // prints: 2
  %byte = arith.constant dense<-1> : tensor<1xi8>
  %zero = arith.constant dense<0> : tensor<i32>
  %dot = linalg.dot {cast = #linalg.type_fn<cast_unsigned>} ins(%byte, %filter : tensor<1xi8>, tensor<1xi32>) outs(%zero : tensor<i32>) -> tensor<i32>
  %product = tensor.extract %dot[] : tensor<i32>
  vector.print %product : i32 // prints: -1
  %a = arith.constant dense<-1> : tensor<1x1x1xi8>
  %b = arith.constant dense<1> : tensor<1x1x1xi8>
  %z = arith.constant dense<0> : tensor<1x1xi32>
  %r = linalg.batch_reduce_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<1x1x1xi8>, tensor<1x1x1xi8>) outs(%z : tensor<1x1xi32>) -> tensor<1x1xi32>
  %e = tensor.extract %r[%c0, %c0] : tensor<1x1xi32>
  vector.print %e : i32 // prints: -1
  return
}
