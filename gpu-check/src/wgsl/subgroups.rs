//! Uses the adapter's own subgroup ops, where they give the result that subgroups of 32 lanes would.
//!
//! That holds for a shuffle whose source lies in the same subgroup of the adapter, and for the part of an integer
//! reduction within one. WGSL does not say which threads form a subgroup, so the shader checks that each is a run of
//! consecutive threads within 32 lanes. If one is not, the launch runs again without subgroup ops.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::gpu::SUBGROUP_SIZE;

use super::{Flag, ScalarType, Translator, Value, Word};

impl Translator<'_> {
    /// Returns the least number of lanes in a subgroup of the adapter, if the current statement may use its ops.
    fn native_lanes(&self) -> Option<u32> {
        self.target.subgroup_lanes.filter(|&lanes| lanes as usize <= SUBGROUP_SIZE && !self.state.is_divergent)
    }

    /// Returns whether each aligned run of `span` threads lies in one subgroup of the adapter.
    pub(super) fn fits_in_subgroup(&self, span: i64) -> bool {
        self.native_lanes().is_some_and(|lanes| span <= lanes.into())
    }

    fn use_subgroups(&mut self) {
        (self.state.uses_subgroups, self.state.sets_flags) = (true, true);
    }

    /// Returns the flags with which a thread starts.
    pub(super) fn initial_flags(&self) -> String {
        let Some(least) = self.target.subgroup_lanes.filter(|_| self.state.uses_subgroups) else { return "0u".into() };
        let tests = [
            format!("subgroup_size >= {least}u"),
            format!("subgroup_size <= {SUBGROUP_SIZE}u"),
            "subgroup_lane == (linear_id & (subgroup_size - 1u))".into(),
            "subgroupBroadcastFirst(linear_id) == linear_id - subgroup_lane".into(),
            "subgroupAdd(1u) == min(subgroup_size, THREADS - (linear_id - subgroup_lane))".into(),
        ];
        format!("select({}u, 0u, ({}))", Flag::OtherSubgroups.mask(), tests.join(")\n    & ("))
    }

    /// Returns a variable with the `value` of `thread`. It holds any bits if that thread is in another subgroup.
    pub(super) fn native_shuffle(&mut self, value: &Value, thread: &str) -> Value {
        self.use_subgroups();
        let shuffled = |half: String| format!("subgroupShuffle({half}, u32({thread}) & (subgroup_size - 1u))");
        let halves: Vec<_> = value.word().halves(&self.text(value)).into_iter().map(shuffled).collect();
        match &halves[..] {
            [low, high] => self.computed(Word::I64, &Word::joined(low, high)),
            _ => self.computed(Word::I32, &halves[0]),
        }
    }

    /// Returns a variable with the combination of `value` over the adapter's subgroup, if it has an op for that whose
    /// result does not depend on the order.
    pub(super) fn native_reduction(
        &mut self,
        kind: AtomicKind,
        scalar_type: ScalarType,
        value: &Value,
    ) -> Option<Value> {
        self.native_lanes().filter(|_| scalar_type.word() == Word::I32)?;
        let value = value.text();
        let expression = match kind {
            AtomicKind::AddI => scalar_type.truncated(format!("subgroupAdd({value})")),
            AtomicKind::MulI => scalar_type.truncated(format!("subgroupMul({value})")),
            AtomicKind::AndI => format!("subgroupAnd({value})"),
            AtomicKind::OrI => format!("subgroupOr({value})"),
            AtomicKind::XOrI => format!("subgroupXor({value})"),
            AtomicKind::MinS => format!("subgroupMin({value})"),
            AtomicKind::MaxS => format!("subgroupMax({value})"),
            AtomicKind::MinU => format!("i32(subgroupMin(u32({value})))"),
            AtomicKind::MaxU => format!("i32(subgroupMax(u32({value})))"),
            _ => return None,
        };
        self.use_subgroups();
        Some(self.computed(Word::I32, &expression))
    }
}
