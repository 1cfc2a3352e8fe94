//! The enum attributes of the dialects: the keywords that each allows, and how the attribute is written.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::dialect::arith::{AtomicKind, FloatPredicate, IntPredicate};
use crate::dialect::linalg::Function;

pub(crate) struct Keywords {
    pub name: &'static str,
    /// The keywords. If generic form stores the enum as an integer, that integer is an index into this list.
    pub members: &'static [&'static str],
    /// Whether the attribute is written like `#gpu<dim x>`, rather than like `#gpu.dim<x>`.
    pub spaced: bool,
}

const MAPPING: &str = "x y z linear_dim_0 linear_dim_1 linear_dim_2 linear_dim_3 linear_dim_4 linear_dim_5 \
    linear_dim_6 linear_dim_7 linear_dim_8 linear_dim_9";
const COMBINERS: &str = "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf";

/// Each enum's name and keywords. A space in the name means that it is written like `#gpu<dim x>`.
const WORDS: &[(&str, &str)] = &[
    ("arith.overflow", "none nsw nuw"),
    ("arith.fastmath", "none reassoc nnan ninf nsz arcp contract afn fast"),
    ("arith.rounding", "to_nearest_even downward upward toward_zero to_nearest_away"),
    ("gpu dim", "x y z"),
    ("gpu shuffle_mode", "xor up down idx"),
    ("gpu all_reduce_op", COMBINERS),
    ("gpu broadcast", "first_active_lane specific_lane"),
    ("gpu mma_element_wise", "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf truncf"),
    ("gpu.address_space", "global workgroup private"),
    ("gpu.thread", MAPPING),
    ("gpu.block", MAPPING),
    ("gpu.warp", MAPPING),
    ("gpu.warpgroup", MAPPING),
    ("gpu.lane", MAPPING),
    ("vector.kind", COMBINERS),
    ("vector.iterator_type", "parallel reduction"),
    ("vector.punctuation", "no_punctuation newline comma open close"),
    ("linalg.iterator_type", "parallel reduction"),
    ("linalg.unary_fn", "exp log abs ceil floor negf reciprocal round sqrt rsqrt square tanh erf"),
    ("linalg.binary_fn", "add sub mul div div_unsigned max_signed min_signed max_unsigned min_unsigned powf"),
    ("linalg.type_fn", "cast_signed cast_unsigned"),
    ("tosa.nan_mode", "PROPAGATE IGNORE"),
    ("llvm.overflow", "none nsw nuw"),
    ("llvm.fastmath", "none nnan ninf nsz arcp contract afn reassoc fast"),
    ("llvm.fcmp", "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true"),
    ("llvm.rounding", "towardzero tonearest upward downward tonearestaway"),
    ("llvm.exceptions", "ignore maytrap strict"),
    (
        "llvm.linkage",
        "external available_externally linkonce linkonce_odr weak weak_odr appending internal private \
        extern_weak common",
    ),
    ("llvm.cconv", "ccc fastcc coldcc tailcc ptx_kernelcc ptx_devicecc spir_funccc spir_kernelcc amdgpu_kernelcc"),
    ("llvm.tailcallkind", "none tail musttail notail"),
    ("tosa.resize_mode", "NEAREST_NEIGHBOR BILINEAR"),
    ("tosa.rounding_mode", "SINGLE_ROUND INEXACT_ROUND DOUBLE_ROUND"),
    ("llvm.ordering", "not_atomic unordered monotonic consume acquire release acq_rel seq_cst"),
    (
        "llvm.atomic",
        "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap \
        usub_cond usub_sat fmaximum fminimum",
    ),
];

impl Keywords {
    pub fn named(name: &str) -> Option<&'static Self> {
        static ALL: LazyLock<FxHashMap<&str, Keywords>> = LazyLock::new(|| {
            let int_predicates = || IntPredicate::ALL.iter().map(|member| member.name()).collect();
            let families: [(&str, Vec<&str>); 5] = [
                ("arith.cmpi", int_predicates()),
                ("index cmp_predicate", int_predicates()),
                ("arith.cmpf", FloatPredicate::ALL.iter().map(|member| member.name()).collect()),
                ("linalg.elementwise_kind", Function::ALL.iter().map(|member| member.name()).collect()),
                ("arith.atomic", AtomicKind::ALL.iter().map(|member| member.name()).collect()),
            ];
            let listed = WORDS.iter().map(|(name, words)| (*name, words.split(' ').collect()));
            let entry = |(spelling, members): (&str, Vec<&'static str>)| {
                let name = crate::intern(&spelling.replace(' ', "."));
                (name, Keywords { name, members: members.leak(), spaced: spelling.contains(' ') })
            };
            listed.chain(families).map(entry).collect()
        });
        ALL.get(name)
    }

    pub fn are_flags(&self) -> bool {
        matches!(self.name, "arith.overflow" | "arith.fastmath" | "llvm.overflow" | "llvm.fastmath")
    }
}
