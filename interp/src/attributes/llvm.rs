//! The attributes of the `llvm` dialect, and what the interpreter does about them.

use super::Treatment::{self, Meaningless, Read, Unsupported};
use super::table::{CACHE_HINT, FOR_LOWERING, INLINING_HINT, Row};

const FOR_LINKING: Treatment = Meaningless("it only says how the symbol is linked and placed");
const FOR_CODE: Treatment = Meaningless("it only steers the generation of machine code");
const UNCHECKED: Treatment = Meaningless("it promises what upstream's conversions promise only of library functions");

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    ("llvm.add sub mul shl trunc", "overflowFlags", Read),
    ("llvm.sdiv udiv ashr lshr", "isExact", Read),
    ("llvm.or", "isDisjoint", Read),
    ("llvm.zext uitofp", "nonNeg", Read),
    ("llvm.icmp fcmp", "predicate", Read),
    ("llvm.fadd fsub fmul fdiv frem fneg fcmp", "fastmathFlags", Read),
    ("llvm.select call", "fastmathFlags", Unsupported),
    ("llvm.inttoptr load", "dereferenceable", Unsupported),
    ("llvm.extractvalue insertvalue", "position", Read),
    ("llvm.shufflevector", "mask", Read),
    ("llvm.getelementptr", "elem_type noWrapFlags rawConstantIndices", Read),

    ("llvm.alloca", "alignment elem_type", Read),
    ("llvm.alloca", "inalloca", Unsupported),
    ("llvm.load store atomicrmw cmpxchg", "alignment", Read),
    ("llvm.load store", "ordering", Read),
    ("llvm.atomicrmw", "bin_op", Read),
    ("llvm.atomicrmw fence", "ordering", Meaningless("no atomic op orders other accesses here")),
    ("llvm.cmpxchg", "success_ordering failure_ordering", Meaningless("the op runs only outside parallel work")),
    ("llvm.cmpxchg", "weak", Meaningless("never failing by chance is one of the allowed behaviours")),
    ("llvm.load store atomicrmw cmpxchg fence", "syncscope", Unsupported),
    ("llvm.load store llvm.intr.masked.load", "nontemporal", CACHE_HINT),
    ("llvm.load store atomicrmw cmpxchg", "volatile_", Meaningless("no device watches the buffers of a run")),
    ("llvm.load store", "invariantGroup", Unsupported),
    ("llvm.load", "invariant", Unsupported),
    ("llvm.load store atomicrmw cmpxchg call llvm.intr.memcpy llvm.intr.memmove llvm.intr.memset",
        "access_groups alias_scopes noalias_scopes tbaa", Unsupported),

    ("llvm.br cond_br", "loop_annotation", FOR_CODE),
    ("llvm.cond_br switch", "branch_weights", FOR_CODE),
    ("llvm.switch", "case_values case_operand_segments", Read),
    ("llvm.call", "callee", Read),
    ("llvm.call", "TailCallKind var_callee_type", FOR_CODE),
    ("llvm.call", "op_bundle_sizes", Meaningless("a bundle also has a tag")),
    ("llvm.call", "op_bundle_tags", Unsupported),
    ("llvm.call", "arg_attrs", FOR_LOWERING),
    ("llvm.call func", "res_attrs", FOR_LOWERING),
    ("llvm.call func", "CConv convergent", FOR_CODE),
    ("llvm.call func", "always_inline inline_hint no_inline", INLINING_HINT),
    ("llvm.call func", "memory_effects no_unwind will_return", UNCHECKED),
    ("llvm.func", "function_type arg_attrs sym_visibility", Read),
    ("llvm.func llvm.mlir.global", "sym_name linkage", Read),
    ("llvm.func llvm.mlir.global", "comdat dso_local section unnamed_addr visibility_", FOR_LINKING),
    ("llvm.func", "alignment frame_pointer function_entry_count garbageCollector optimize_none passthrough personality \
        prefer_vector_width target_cpu target_features tune_cpu uwtable_kind vec_type_hint work_group_size_hint", FOR_CODE),
    ("llvm.func", "arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za arm_preserves_za arm_streaming \
        arm_streaming_compatible denormal_fp_math denormal_fp_math_f32 fp_contract instrument_function_entry \
        instrument_function_exit intel_reqd_sub_group_size no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math \
        reciprocal_estimates reqd_work_group_size vscale_range", Unsupported),
    ("llvm.mlir.global", "alignment constant global_type value", Read),
    ("llvm.mlir.global", "addr_space dbg_exprs target_specific_attrs", FOR_LINKING),
    ("llvm.mlir.global", "externally_initialized thread_local_", Unsupported),
    ("llvm.mlir.addressof", "global_name", Read),

    ("llvm.intr.abs", "is_int_min_poison", Read),
    ("llvm.intr.ctlz llvm.intr.cttz", "is_zero_poison", Read),
    ("llvm.intr.is.fpclass", "bit", Read),
    ("llvm.intr.experimental.constrained.fptrunc", "roundingmode", Read),
    ("llvm.intr.experimental.constrained.fptrunc", "fpExceptionBehavior", Meaningless("no op reads the exception flags")),
    ("llvm.intr.assume", "op_bundle_sizes op_bundle_tags", Read),
    ("llvm.intr.prefetch", "cache hint rw", CACHE_HINT),
    ("llvm.intr.memcpy llvm.intr.memmove llvm.intr.memset", "isVolatile", Meaningless("no device watches the buffers of a run")),
    ("llvm.intr.memcpy llvm.intr.memmove llvm.intr.memset llvm.intr.masked.compressstore llvm.intr.masked.expandload",
        "arg_attrs res_attrs", FOR_LOWERING),
    ("llvm.intr.masked.load llvm.intr.masked.store llvm.intr.masked.gather llvm.intr.masked.scatter", "alignment", Read),
    ("llvm.intr.matrix.multiply", "lhs_columns lhs_rows rhs_columns", Read),
    ("llvm.intr.matrix.transpose", "rows", Read),
    ("llvm.intr.matrix.transpose", "columns", Meaningless("the verifier makes it follow from the rows")),
    ("llvm.intr.vector.extract llvm.intr.vector.insert", "pos", Read),
    ("llvm.intr.acos llvm.intr.asin llvm.intr.atan2 llvm.intr.atan llvm.intr.copysign llvm.intr.cos \
        llvm.intr.cosh llvm.intr.exp2 llvm.intr.exp llvm.intr.fabs llvm.intr.ceil llvm.intr.floor \
        llvm.intr.fma llvm.intr.fmuladd llvm.intr.trunc llvm.intr.log10 llvm.intr.log2 llvm.intr.log \
        llvm.intr.maxnum llvm.intr.maximum llvm.intr.minnum llvm.intr.minimum llvm.intr.nearbyint llvm.intr.powi \
        llvm.intr.pow llvm.intr.rint llvm.intr.roundeven llvm.intr.round llvm.intr.sin llvm.intr.sincos \
        llvm.intr.sinh llvm.intr.sqrt llvm.intr.tan llvm.intr.tanh", "fastmathFlags", Read),
    ("llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul llvm.intr.vector.reduce.fmax llvm.intr.vector.reduce.fmin \
        llvm.intr.vector.reduce.fmaximum llvm.intr.vector.reduce.fminimum", "fastmathFlags", Read),
];
