//! Every attribute of every op that runs, and what the interpreter does about it.
//!
//! `tests/attributes.rs` compares the table with the op rows of `loopcheck-ir` and with upstream's definitions.

use super::Treatment::{self, Meaningless, Read, Unsupported};

/// Ops, their attributes, and the treatment of those. Names are separated by spaces. An op name without a dialect has
/// the dialect of the name before it.
pub(super) type Row = (&'static str, &'static str, Treatment);

pub(super) const CACHE_HINT: Treatment =
    Meaningless("it is a hint for caches, which hold no state that a program can see");
pub(super) const INLINING_HINT: Treatment = Meaningless("it only tells passes to keep the op's body where it is");
pub(super) const FOR_LOWERING: Treatment = Meaningless("it holds dialect attributes for later lowerings");
const IN_PAYLOAD: Treatment = Meaningless("the payload holds it, and the parser builds that as upstream's does");

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("affine.apply min max load store vector_load vector_store", "map", Read),
    ("affine.delinearize_index linearize_index", "static_basis", Read),
    ("affine.linearize_index", "disjoint", Read),
    ("affine.dma_start", "src_map dst_map tag_map", Read),
    ("affine.dma_wait", "tag_map", Read),
    ("affine.for", "lowerBoundMap upperBoundMap step", Read),
    ("affine.if", "condition", Read),
    ("affine.parallel", "lowerBoundsMap lowerBoundsGroups upperBoundsMap upperBoundsGroups steps reductions", Read),
    ("affine.prefetch", "map", CACHE_HINT),
    ("affine.prefetch memref.prefetch", "isWrite localityHint isDataCache", CACHE_HINT),

    ("arith.addi subi muli shli trunci", "overflowFlags", Read),
    ("arith.divsi divui shrsi shrui", "isExact", Read),
    ("arith.addf subf mulf divf remf negf maximumf minimumf maxnumf minnumf cmpf extf truncf", "fastmath", Read),
    ("arith.cmpi cmpf", "predicate", Read),
    ("arith.truncf addf subf mulf divf math.fma", "roundingmode", Read),
    ("arith.extui uitofp index_castui", "nonNeg", Read),
    ("arith.scaling_truncf", "roundingmode", Read),
    ("arith.scaling_extf scaling_truncf", "fastmath", Read),
    ("arith.constant index.constant index.bool.constant llvm.mlir.constant spirv.Constant", "value", Read),

    ("bufferization.alloc_tensor", "memory_space", Meaningless("all memory spaces behave alike")),
    ("bufferization.materialize_in_destination", "writable", Meaningless("every memref destination must have it")),
    ("bufferization.materialize_in_destination to_tensor", "restrict", Read),
    ("bufferization.to_buffer", "read_only", Read),
    ("bufferization.to_tensor", "writable", Read),

    ("builtin.module func.func gpu.module memref.global omp.declare_reduction", "sym_name", Read),
    ("builtin.module func.func", "sym_visibility", Meaningless("a call runs the same body whoever may make it")),

    ("cf.assert", "msg", Read),
    ("cf.cond_br", "branch_weights", Meaningless("it only says which branch is likely")),
    ("cf.switch", "case_values case_operand_segments", Read),

    ("complex.abs add angle atan2 conj cos div exp expm1 im log log1p mul neg pow powi re rsqrt sign sin sqrt sub tan \
        tanh", "fastmath", Read),
    ("complex.constant", "value", Read),

    ("func.call", "callee", Read),
    ("func.call", "arg_attrs res_attrs", FOR_LOWERING),
    ("func.call func scf.execute_region", "no_inline", INLINING_HINT),
    ("func.func gpu.func", "function_type arg_attrs", Read),
    ("func.func gpu.func", "res_attrs", FOR_LOWERING),

    ("gpu.all_reduce subgroup_reduce", "op uniform", Read),
    ("gpu.subgroup_reduce", "cluster_size cluster_stride", Read),
    ("gpu.barrier", "address_spaces", Read),
    ("gpu.alloc", "hostShared", Read),
    ("gpu.thread_id block_id block_dim grid_dim global_id", "dimension upper_bound", Read),
    ("gpu.lane_id subgroup_id num_subgroups subgroup_size", "upper_bound", Read),
    ("gpu.func", "known_block_size known_grid_size", Read),
    ("gpu.func", "known_cluster_size", Unsupported),
    ("gpu.func", "workgroup_attrib_attrs private_attrib_attrs", FOR_LOWERING),
    ("gpu.launch", "module function", Meaningless("it only names the kernel that outlining makes")),
    ("gpu.launch_func", "kernel", Read),
    ("gpu.module", "targets offloadingHandler", Meaningless("it only says how the module is compiled and embedded")),
    ("gpu.printf", "format", Read),
    ("gpu.shuffle", "mode", Read),
    ("gpu.subgroup_mma_load_matrix subgroup_mma_store_matrix", "leadDimension transpose", Read),
    ("gpu.subgroup_mma_compute", "a_transpose b_transpose", Meaningless("it only selects an instruction for the load's layout")),
    ("gpu.subgroup_mma_elementwise", "opType", Read),
    ("gpu.warp_execute_on_lane_0", "warp_size", Read),

    ("index.cmp", "pred", Read),

    ("linalg.generic", "indexing_maps iterator_types", Read),
    ("linalg.generic", "doc", Meaningless("it is a comment")),
    ("linalg.generic", "library_call", Meaningless("the function that it names must compute what the payload does")),
    ("linalg.matmul batch_matmul batch_reduce_matmul contract elementwise", "indexing_maps", Read),
    ("linalg.copy matmul batch_matmul batch_reduce_matmul matmul_transpose_a matmul_transpose_b contract \
        elemwise_unary elemwise_binary", "cast", IN_PAYLOAD),
    ("linalg.elemwise_unary elemwise_binary", "fun", IN_PAYLOAD),
    ("linalg.elementwise", "kind", IN_PAYLOAD),
    ("linalg.conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d_nchw_fchw conv_2d_nchw_fchw_q conv_2d_ngchw_fgchw \
        conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf \
        conv_2d_nhwc_hwcf_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf \
        conv_3d_ndhwc_dhwcf_q depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm \
        depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q \
        depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ncdhw_cdhw \
        depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm pooling_nchw_max pooling_nchw_sum pooling_ncw_max \
        pooling_ncw_sum pooling_ndhwc_max pooling_ndhwc_min pooling_ndhwc_sum pooling_nhwc_max \
        pooling_nhwc_max_unsigned pooling_nhwc_min pooling_nhwc_min_unsigned pooling_nhwc_sum pooling_nwc_max \
        pooling_nwc_max_unsigned pooling_nwc_min pooling_nwc_min_unsigned pooling_nwc_sum",
        "strides dilations", Read),
    ("linalg.pack unpack", "outer_dims_perm inner_dims_pos static_inner_tiles", Read),
    ("linalg.softmax", "dimension", Read),
    ("linalg.broadcast reduce", "dimensions", Read),
    ("linalg.transpose", "permutation", Read),
    ("linalg.index", "dim", Read),

    ("math.absf acos acosh asin asinh atan atan2 atanh cbrt ceil clampf copysign cos cosh erf erfc exp exp2 expm1 \
        floor fma fpowi isfinite isinf isnan isnormal log log10 log1p log2 powf round roundeven rsqrt sin sinh sqrt \
        tan tanh trunc", "fastmath", Read),

    ("memref.alloc alloca realloc global assume_alignment load store", "alignment", Read),
    ("memref.load store vector.load store", "nontemporal", CACHE_HINT),
    ("memref.atomic_rmw", "kind", Read),
    ("memref.collapse_shape expand_shape tensor.collapse_shape expand_shape", "reassociation", Read),
    ("memref.expand_shape tensor.expand_shape", "static_output_shape", Read),
    ("memref.get_global", "name", Read),
    ("memref.global", "sym_visibility type initial_value constant", Read),
    ("memref.subview reinterpret_cast tensor.extract_slice insert_slice parallel_insert_slice",
        "static_offsets static_sizes static_strides", Read),
    ("memref.transpose", "permutation", Read),

    ("omp.declare_reduction", "type", Read),
    ("omp.declare_reduction", "byref_element_type", Unsupported),
    ("omp.loop_nest", "collapse_num_loops loop_inclusive", Read),
    ("omp.loop_nest", "tile_sizes", Unsupported),
    ("omp.parallel", "proc_bind_kind", Meaningless("it only places threads on cores")),
    ("omp.parallel", "reduction_syms reduction_byref", Unsupported),
    ("omp.parallel wsloop", "private_syms private_needs_barrier reduction_mod", Unsupported),
    ("omp.wsloop", "reduction_syms reduction_byref", Read),
    ("omp.wsloop", "nowait ordered linear_var_types", Unsupported),
    ("omp.wsloop", "order order_mod schedule_kind schedule_mod schedule_simd",
        Meaningless("any two iterations count as concurrent, which covers every schedule")),

    ("scf.for", "unsignedCmp", Read),
    ("scf.forall", "staticLowerBound staticUpperBound staticStep", Read),
    ("scf.forall", "mapping", Meaningless("it only says where a lowering should run the iterations")),
    ("scf.index_switch", "cases", Read),

    ("spirv.CompositeExtract", "indices", Read),

    ("tensor.concat", "dim", Read),
    ("tensor.gather", "gather_dims unique", Read),
    ("tensor.scatter", "scatter_dims", Read),
    ("tensor.scatter", "unique", Meaningless("every scatter must have it, so repeated coordinates are always UB")),
    ("tensor.pad", "static_low static_high", Read),
    ("tensor.pad", "nofold", Meaningless("it only tells passes to keep the op")),

    // The parser drops the default value, which makes the whole result poison.
    ("ub.poison", "value", Unsupported),

    ("vector.load store maskedload maskedstore expandload compressstore gather scatter", "alignment", Read),
    ("vector.constant_mask", "mask_dim_sizes", Read),
    ("vector.contract", "indexing_maps iterator_types", Read),
    ("vector.contract multi_reduction outerproduct reduction scan", "kind", Read),
    ("vector.extract insert", "static_position", Read),
    ("vector.extract_strided_slice insert_strided_slice", "offsets", Read),
    ("vector.extract_strided_slice insert_strided_slice", "strides", Meaningless("the verifier allows only 1")),
    ("vector.extract_strided_slice", "sizes", Meaningless("the verifier makes the result's type repeat it")),
    ("vector.multi_reduction", "reduction_dims", Read),
    ("vector.print", "punctuation stringLiteral", Read),
    ("vector.reduction", "fastmath", Read),
    ("vector.scalable.extract vector.scalable.insert", "pos", Read),
    ("vector.scan", "reduction_dim inclusive", Read),
    ("vector.shuffle", "mask", Read),
    ("vector.transfer_read transfer_write", "permutation_map in_bounds", Read),
    ("vector.transpose", "permutation", Read),
];

/// Names that change the meaning of the ops that have them. Releases keep giving them to more ops, and custom form
/// does not show whether an attribute is a property. So an op that is not listed with one of them may not carry it.
pub(super) const NEVER_DISCARDABLE: [&str; 9] = [
    "address_spaces",
    "alignment",
    "fastmath",
    "in_bounds",
    "indexing_maps",
    "isExact",
    "nonNeg",
    "overflowFlags",
    "roundingmode",
];
