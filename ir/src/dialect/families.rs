//! The families of `arith` and `gpu` ops. `OpKind` is built from these enums, and the modules of those two dialects
//! use `OpKind`, so the enums are defined here and re-exported there.

named_enum! {
    /// An op that takes two integers of one type and returns that type.
    IntBinary {
        AddI "arith.addi",
        SubI "arith.subi",
        MulI "arith.muli",
        DivSI "arith.divsi",
        DivUI "arith.divui",
        CeilDivSI "arith.ceildivsi",
        CeilDivUI "arith.ceildivui",
        FloorDivSI "arith.floordivsi",
        RemSI "arith.remsi",
        RemUI "arith.remui",
        AndI "arith.andi",
        OrI "arith.ori",
        XOrI "arith.xori",
        ShLI "arith.shli",
        ShRSI "arith.shrsi",
        ShRUI "arith.shrui",
        MinSI "arith.minsi",
        MaxSI "arith.maxsi",
        MinUI "arith.minui",
        MaxUI "arith.maxui",
        IPowI "math.ipowi",
    }
}

named_enum! {
    /// An op that takes two floats of one type and returns that type.
    FloatBinary {
        AddF "arith.addf",
        SubF "arith.subf",
        MulF "arith.mulf",
        DivF "arith.divf",
        RemF "arith.remf",
        MinimumF "arith.minimumf",
        MaximumF "arith.maximumf",
        MinNumF "arith.minnumf",
        MaxNumF "arith.maxnumf",
        PowF "math.powf",
        Atan2 "math.atan2",
        CopySign "math.copysign",
    }
}

named_enum! {
    /// An op that converts one value to another type.
    Cast {
        ExtSI "arith.extsi",
        ExtUI "arith.extui",
        TruncI "arith.trunci",
        ExtF "arith.extf",
        TruncF "arith.truncf",
        SIToFP "arith.sitofp",
        UIToFP "arith.uitofp",
        FPToSI "arith.fptosi",
        FPToUI "arith.fptoui",
        IndexCast "arith.index_cast",
        IndexCastUI "arith.index_castui",
        Bitcast "arith.bitcast",
    }
}

named_enum! {
    /// An op that returns a work item's position or a size of its launch.
    GpuId {
        ThreadId "gpu.thread_id",
        BlockId "gpu.block_id",
        BlockDim "gpu.block_dim",
        GridDim "gpu.grid_dim",
        GlobalId "gpu.global_id",
        LaneId "gpu.lane_id",
        SubgroupId "gpu.subgroup_id",
        NumSubgroups "gpu.num_subgroups",
        SubgroupSize "gpu.subgroup_size",
    }
}

named_enum! {
    /// An op on a `!gpu.mma_matrix`, which the threads of a subgroup hold together.
    GpuMma {
        Load "gpu.subgroup_mma_load_matrix",
        Store "gpu.subgroup_mma_store_matrix",
        Compute "gpu.subgroup_mma_compute",
        Constant "gpu.subgroup_mma_constant_matrix",
        Elementwise "gpu.subgroup_mma_elementwise",
    }
}
