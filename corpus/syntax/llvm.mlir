// The forms of the llvm dialect that have optional parts.

module {
  llvm.mlir.global private constant @s("ab\0A\00") {addr_space = 0 : i32}
  llvm.mlir.global internal unnamed_addr @g(dense<1> : tensor<2xi32>) {addr_space = 0 : i32, alignment = 64 : i64} : !llvm.array<2 x i32>
  llvm.mlir.global external @u() {addr_space = 0 : i32} : i32 {
    %0 = llvm.mlir.undef : i32
    llvm.return %0 : i32
  }
  llvm.func @printf(!llvm.ptr, ...) -> i32
  llvm.func internal fastcc @h(%arg0: i32 {llvm.noundef}) attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, sym_visibility = "private"} {
    llvm.return
  }
  llvm.func @f(%arg0: i32, %arg1: !llvm.ptr, %arg2: f32, %arg3: vector<4xi32>, %arg4: vector<4xi1>, %arg5: i1, %arg6: vector<4xf32>) -> i32 {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.sdiv exact %arg0, %arg0 : i32
    %2 = llvm.or disjoint %arg0, %arg0 : i32
    %3 = llvm.zext nneg %arg0 : i32 to i64
    %4 = llvm.trunc %arg0 overflow<nuw> : i32 to i8
    %5 = llvm.getelementptr inbounds|nuw %arg1[%arg0, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>
    %6 = llvm.getelementptr nusw %arg1[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %7 = llvm.fadd %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan>} : f32
    %8 = llvm.fcmp "olt" %arg2, %arg2 : f32
    %9 = llvm.icmp "ult" %arg0, %arg0 : i32
    %10 = llvm.load volatile %arg1 atomic syncscope("x") monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
    llvm.store %arg0, %arg1 atomic release {alignment = 4 : i64} : i32, !llvm.ptr
    %11 = llvm.cmpxchg weak %arg1, %arg0, %arg0 acq_rel monotonic : !llvm.ptr, i32
    %12 = llvm.atomicrmw _xor %arg1, %arg0 acq_rel : !llvm.ptr, i32
    %13 = llvm.extractvalue %11[0] : !llvm.struct<(i32, i1)> 
    %14 = llvm.shufflevector %arg3, %arg3 [0, -1] : vector<4xi32> 
    %15 = llvm.call @printf(%arg1, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
    llvm.call fastcc @h(%arg0) : (i32) -> ()
    %16 = llvm.select %arg5, %arg0, %arg0 : i1, i32
    %17 = llvm.mlir.addressof @g : !llvm.ptr
    %18 = llvm.intr.masked.load %arg1, %arg4, %arg3 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xi32>) -> vector<4xi32>
    %19 = llvm.freeze %arg0 : i32
    %20 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %20 : !llvm.ptr
    llvm.intr.assume %arg5 ["align"(%arg1, %arg0 : !llvm.ptr, i32)] : i1
    llvm.intr.assume %arg5 : i1
    %21 = llvm.intr.matrix.multiply %arg3, %arg3 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %22 = llvm.intr.matrix.transpose %arg3 {columns = 2 : i32, rows = 2 : i32} : vector<4xi32> into vector<4xi32>
    %23 = llvm.intr.stepvector : vector<4xi32>
    %24 = llvm.intr.vector.extract %arg3[0] : vector<2xi32> from vector<4xi32>
    %25 = llvm.intr.vector.insert %24, %arg3[0] : vector<2xi32> into vector<4xi32>
    %26 = llvm.intr.experimental.constrained.fptrunc %arg2 downward ignore : f32 to f16
    %27 = llvm.intr.fshl(%arg0, %arg0, %arg0) : (i32, i32, i32) -> i32
    %28 = llvm.intr.sadd.sat(%arg0, %arg0) : (i32, i32) -> i32
    %29 = llvm.intr.sincos(%arg2) : (f32) -> !llvm.struct<(f32, f32)>
    %30 = llvm.intr.expect %arg0, %arg0 : i32
    %31 = llvm.intr.get.active.lane.mask %arg0, %arg0 : i32, i32 to vector<4xi1>
    %32 = llvm.addrspacecast %arg1 : !llvm.ptr to !llvm.ptr<1>
    %33 = llvm.alloca inalloca %arg0 x i32 : (i32) -> !llvm.ptr
    llvm.fence acquire
    "llvm.intr.memset"(%arg1, %4, %arg0) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
    llvm.cond_br %arg5 weights([1, 2]), ^bb1, ^bb2(%arg0 : i32)
  ^bb1:  // pred: ^bb0
    llvm.switch %arg0 : i32, ^bb3 [
      1: ^bb2(%arg0 : i32),
      -2: ^bb3
    ]
  ^bb2(%34: i32):  // 2 preds: ^bb0, ^bb1
    llvm.return %34 : i32
  ^bb3:  // 2 preds: ^bb1, ^bb1
    llvm.unreachable
  }
}
