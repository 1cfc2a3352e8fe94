// What the conversions to OpenMP and SPIR-V emit, and a transform script, which is kept as text.
#identity = affine_map<(i) -> (i)>
omp.declare_reduction @sum : i32 init {
^bb0(%unused: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%lhs: i32, %rhs: i32):
  %sum = spirv.IAdd %lhs, %rhs : i32
  omp.yield(%sum : i32)
} atomic {
^bb0(%into: !llvm.ptr, %from: !llvm.ptr):
  %part = llvm.load %from : !llvm.ptr -> i32
  %old = llvm.atomicrmw add %into, %part monotonic : !llvm.ptr, i32
  omp.yield
}

func.func @threads(%n: index, %one: i64, %v: vector<2xi32>) {
  %cell = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  omp.parallel num_threads(%one : i64) {
    omp.wsloop reduction(@sum %cell -> %own : !llvm.ptr) {
      omp.loop_nest (%i, %j) : index = (%n, %n) to (%n, %n) step (%n, %n) collapse(2) {
        %lane = spirv.CompositeExtract %v[1 : i32] : vector<2xi32>
        llvm.store %lane, %own : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly})
  {
    // A brace in a comment: }
    %loops = transform.structured.match ops{["scf.for"]} attributes {map = #identity} in %root
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
