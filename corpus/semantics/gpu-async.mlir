// An async op waits only for the tokens that it is given.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %t = gpu.wait async
  %a = gpu.launch async [%t] blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32>
    gpu.terminator
  }
  %b = gpu.launch async [%t] blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32> // error: data race on element [0] of %m
    gpu.terminator
  }
  gpu.wait [%a, %b]
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %t = gpu.wait async
  %a = gpu.launch async [%t] blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32>
    gpu.terminator
  }
  %b = gpu.launch async [%a] blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32>
    gpu.terminator
  }
  gpu.wait [%a, %b]
  vector.print str "done\n" // prints: done
  return
}

// -----

// Async ops that touch different cells need no order.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %a = gpu.launch async blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32>
    gpu.terminator
  }
  %b = gpu.launch async blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    %v = memref.load %m[%c0] : memref<2xi32> // error: data race
    gpu.terminator
  }
  gpu.wait [%a, %b]
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %a = gpu.launch async blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %k7, %m[%c0] : memref<2xi32>
    gpu.terminator
  }
  %b = gpu.launch async blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    %v = memref.load %m[%c1] : memref<2xi32>
    gpu.terminator
  }
  gpu.wait [%a, %b]
  vector.print str "done\n" // prints: done
  return
}

// -----

// The host must wait before it reads. Waiting for a token also waits for what that depends on.
func.func @main() {
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %a = gpu.memset async %m, %k7 : memref<2xi32>, i32
  %b = gpu.wait async
  gpu.wait [%b]
  %v = memref.load %m[%c1] : memref<2xi32> // error: data race on element [1] of %m
  vector.print %v : i32
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<2xi32>
  %a = gpu.memset async %m, %k7 : memref<2xi32>, i32
  %b = gpu.wait async [%a]
  gpu.wait [%b]
  %v = memref.load %m[%c1] : memref<2xi32>
  vector.print %v : i32 // prints: 7
  return
}

// -----

// It must also wait before it frees the source of a copy.
func.func @main() {
  %m = memref.alloc() : memref<2xi32>
  %n = memref.alloc() : memref<2xi32>
  %a = gpu.memcpy async %n, %m : memref<2xi32>, memref<2xi32>
  memref.dealloc %m : memref<2xi32> // error: data race
  gpu.wait [%a]
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %m = memref.alloc() : memref<2xi32>
  %n = memref.alloc() : memref<2xi32>
  %a = gpu.memcpy async %n, %m : memref<2xi32>, memref<2xi32>
  gpu.wait [%a]
  memref.dealloc %m : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// A buffer exists only once its async allocation has finished.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %m, %a = gpu.alloc async () : memref<2xi32>
  %b = gpu.memset async %m, %k7 : memref<2xi32>, i32 // error: data race
  gpu.wait [%a, %b]
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %k7 = arith.constant 7 : i32
  %m, %a = gpu.alloc async () : memref<2xi32>
  %b = gpu.memset async [%a] %m, %k7 : memref<2xi32>, i32
  gpu.wait [%a, %b]
  vector.print str "done\n" // prints: done
  return
}

// -----

// Only a shared allocation can be accessed by the host.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = gpu.alloc () : memref<2xi32>
  memref.store %k7, %m[%c0] : memref<2xi32> // error: the host accesses %m
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %m = gpu.alloc host_shared () : memref<2xi32>
  memref.store %k7, %m[%c0] : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}

// -----

// Each allocator frees its own buffers.
func.func @main() {
  %m = gpu.alloc () : memref<2xi32>
  memref.dealloc %m : memref<2xi32> // error: cannot be deallocated
  return
}

// -----

// Its twin is defined.
func.func @main() {
  %m = gpu.alloc () : memref<2xi32>
  gpu.dealloc %m : memref<2xi32>
  vector.print str "done\n" // prints: done
  return
}
