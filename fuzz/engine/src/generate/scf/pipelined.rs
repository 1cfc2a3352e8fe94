//! A loop whose ops carry a legal schedule for upstream's software pipeliner.

use loopcheck_ir::Type;

use super::ranges::Range;
use super::writer::Writer;

impl Writer<'_, '_> {
    /// The loop reads one buffer and writes another, so only SSA limits the schedule: no op is staged before one that it
    /// uses, and within a stage the ops keep their order.
    pub fn pipelined_loop(&mut self) {
        let (range, element) = (self.index_range(9), self.element);
        let Range { lower, upper, step, .. } = &range;
        let (from, to, offset) = (self.new_argument(1), self.new_argument(1), self.constant(8, Type::Index).name);
        let (is_carried, start) = (self.choices.chance(60), self.scope.values[0].clone());
        let other = self.choices.pick(&[if is_carried { "%sum" } else { &start }, &start, "%loaded"]).to_owned();
        let mut ops = vec![
            (format!("%at = arith.addi %i, {offset}"), "index".to_owned()),
            (format!("%loaded = memref.load {}[%at]", from.name), from.ty.to_string()),
            (format!("%mixed = arith.subi %loaded, {other}"), element.to_string()),
        ];
        ops.extend(is_carried.then(|| ("%next = arith.addi %sum, %mixed".into(), element.to_string())));
        ops.push((format!("memref.store %mixed, {}[%at]", to.name), to.ty.to_string()));
        let mut stage = 0;
        let mut next_stage = |position: usize| {
            // Both users of the carried value stand in one stage.
            stage += usize::from(position > 0 && !(is_carried && position == 3) && self.choices.chance(50));
            stage
        };
        let stages: Vec<_> = (0..ops.len()).map(&mut next_stage).collect();
        let is_last_first = self.choices.chance(70);
        let mut order: Vec<_> = (0..ops.len()).collect();
        order.sort_by_key(|&position| if is_last_first { ops.len() - stages[position] } else { 0 });
        let carried = if is_carried { format!("iter_args(%sum = {start}) -> {element}") } else { String::new() };
        let head = format!("scf.for %i = {} to {} step {} {carried} {{", lower.name, upper.name, step.name);
        self.scope.pending = self.op_with(usize::from(is_carried), head);
        for (position, (op, ty)) in ops.iter().enumerate() {
            let (stage, rank) = (stages[position], order.iter().take_while(|&&it| it != position).count());
            self.line(format_args!(
                "{op} {{__test_pipelining_stage__ = {stage}, __test_pipelining_op_order__ = {rank}}} : {ty}"
            ));
        }
        self.yield_values(&Vec::from_iter(is_carried.then(|| "%next".to_owned())));
        self.line("} {__test_pipelining_loop__}");
    }
}
