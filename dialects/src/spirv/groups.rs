//! The `spirv` ops by which the invocations of a workgroup or a subgroup work together.

use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::dialect::gpu::SUBGROUP_SIZE;
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::{Rewrite, keyword};

/// Each kind of reduction, and the ends of the names of the ops that have it. A minimum of floats prefers the number.
const REDUCTIONS: [(&str, &str); 11] = [
    ("add", "IAdd FAdd"),
    ("mul", "IMul FMul"),
    ("minsi", "SMin"),
    ("maxsi", "SMax"),
    ("minui", "UMin"),
    ("maxui", "UMax"),
    ("minnumf", "FMin"),
    ("maxnumf", "FMax"),
    ("and", "BitwiseAnd LogicalAnd"),
    ("or", "BitwiseOr LogicalOr"),
    ("xor", "BitwiseXor LogicalXor"),
];

impl Rewrite<'_> {
    /// A barrier orders only the kinds of memory that its semantics name.
    pub(super) fn barrier(&mut self) -> Option<()> {
        (keyword(&self.builder, self.op, "execution_scope")? == "Workgroup").then_some(())?;
        let semantics = keyword(&self.builder, self.op, "memory_semantics")?;
        let orders = |kinds: &[&str]| semantics.split('|').any(|it| kinds.contains(&it));
        let spaces = [
            ("global", orders(&["UniformMemory", "CrossWorkgroupMemory"])),
            ("workgroup", orders(&["WorkgroupMemory"])),
        ];
        let spaces = spaces.into_iter().filter(|&(_, is_ordered)| is_ordered);
        let spaces = Attr::array(spaces.map(|(name, _)| Attr::Enum("gpu.address_space", name)));
        self.builder.build(OpState::new(OpKind::GpuBarrier).attr("address_spaces", spaces));
        Some(())
    }

    fn shuffle(&mut self, mode: &'static str) -> Option<ValueId> {
        let &[value, mut offset] = &self.operands[..] else { return None };
        if self.builder.type_of(offset) != Type::I32 {
            offset = self.builder.cast(Cast::TruncI, offset, Type::I32);
        }
        let width = self.builder.const_int(SUBGROUP_SIZE as i64, Type::I32);
        let state = OpState::new(OpKind::GpuShuffle).operands(&[value, offset, width]).results(&[self.ty?, Type::I1]);
        Some(self.builder.value(state.attr("mode", Attr::Enum("gpu.shuffle_mode", mode))))
    }

    fn reduction(&mut self, name: &str, is_for_subgroup: bool) -> Option<ValueId> {
        let (kind, _) = REDUCTIONS.iter().find(|(_, names)| names.split(' ').any(|it| it == name))?;
        let cluster = match (keyword(&self.builder, self.op, "group_operation")?, &self.operands[..]) {
            ("Reduce", [_]) => None,
            ("ClusteredReduce", &[_, size]) if is_for_subgroup => Some(self.builder.constant_int(size)?),
            _ => return None,
        };
        let state = OpState::new(if is_for_subgroup { OpKind::GpuSubgroupReduce } else { OpKind::GpuAllReduce });
        let mut state = state.operands(&self.operands[..1]).attr("op", Attr::Enum("gpu.all_reduce_op", kind));
        if let Some(size) = cluster {
            state = state.attr("cluster_size", Attr::int(size, Type::I32));
        }
        state = match is_for_subgroup {
            true => state.attr("cluster_stride", Attr::int(1, Type::I32)),
            false => state.region(self.builder.new_region()),
        };
        Some(self.builder.value(state.result(self.ty?)))
    }

    pub(super) fn group_op(&mut self) -> Option<ValueId> {
        let name = self.name.trim_start_matches("Group").trim_start_matches("NonUniform");
        match (name, keyword(&self.builder, self.op, "execution_scope")?) {
            ("Shuffle", "Subgroup") => self.shuffle("idx"),
            ("ShuffleXor", "Subgroup") => self.shuffle("xor"),
            ("ShuffleUp", "Subgroup") => self.shuffle("up"),
            ("ShuffleDown", "Subgroup") => self.shuffle("down"),
            (_, "Subgroup") => self.reduction(name, true),
            (_, "Workgroup") => self.reduction(name, false),
            _ => None,
        }
    }
}
