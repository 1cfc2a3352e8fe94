//! Translates regions, conditionals, calls, and branches between blocks.
//!
//! WGSL has no `goto`, so a region with several blocks becomes a dispatch on a variable that names the next block.
//! Calls are inlined, so recursion cannot be translated.

use loopcheck_ir::dialect::affine::AffineIf;
use loopcheck_ir::{Attr, BlockId, Module, OpId, OpKind, RegionId, SymbolTable, ValueId};
use rustc_hash::FxHashSet;

use super::code::Statement;
use super::{Translated, Translator, Value, Word, untranslatable};

const MAX_CALL_DEPTH: usize = 32;

fn successors(module: &Module, block: BlockId) -> &[BlockId] {
    module.last_op(block).map_or(&[], |terminator| module.successors(terminator))
}

/// Returns the reachable blocks, each after the blocks that dominate it.
fn reverse_postorder(module: &Module, entry: BlockId) -> Vec<BlockId> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([entry]));
    let mut path = vec![(entry, successors(module, entry).iter())];
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&next| seen.insert(next)) {
            Some(&next) => path.push((next, successors(module, next).iter())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The control-flow graph of a region. The WGSL variable `next` holds the position in `order` of the block to run, or
/// -1 once the region has ended.
struct Cfg<'a> {
    order: &'a [BlockId],
    next: String,
    results: &'a [Value],
}

impl Translator<'_> {
    /// Translates all ops of a block except its terminator, and returns the terminator.
    pub(super) fn block(&mut self, block: BlockId) -> Translated<OpId> {
        let module = self.module;
        let terminator = module.last_op(block).expect("a verified block");
        module.ops(block).take_while(|&op| op != terminator).try_for_each(|op| self.op(op))?;
        Ok(terminator)
    }

    /// Translates a region whose arguments are already bound, and assigns what it yields to `results`.
    pub(super) fn region(&mut self, region: RegionId, results: &[Value]) -> Translated {
        match self.module.blocks(region) {
            [] => Ok(()),
            &[only] => {
                let terminator = self.block(only)?;
                self.assign_yielded(terminator, results)
            }
            blocks => self.cfg(blocks[0], results),
        }
    }

    fn assign_yielded(&mut self, terminator: OpId, results: &[Value]) -> Translated {
        let kind = self.module.kind(terminator);
        if !kind.is_terminator() {
            return untranslatable(kind.name());
        }
        let yielded = self.get_all(self.module.operands(terminator))?;
        self.assign(results, &yielded)
    }

    /// Inlines the region of a reduction or an atomic update on `arguments`, and returns its result.
    pub(super) fn apply(&mut self, region: RegionId, arguments: &[Value]) -> Translated<Value> {
        let parameters = self.module.arguments(self.module.blocks(region)[0]);
        self.bind(parameters, arguments);
        let result = self.variable_of(self.module.type_of(parameters[0]))?;
        // The region may run several times, or in other threads than the one whose values it combines.
        let was_repeatable = std::mem::replace(&mut self.state.may_repeat, true);
        self.region(region, std::slice::from_ref(&result))?;
        self.state.may_repeat = was_repeatable;
        Ok(result)
    }

    pub(super) fn branch(
        &mut self,
        condition: String,
        varies: bool,
        then: impl FnOnce(&mut Self) -> Translated,
        otherwise: impl FnOnce(&mut Self) -> Translated,
    ) -> Translated {
        let statement = Statement::If(condition, self.nested(varies, then)?, self.nested(varies, otherwise)?);
        self.state.code.push(statement);
        Ok(())
    }

    pub(super) fn conditional(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let condition = match AffineIf::of(module, op) {
            Some(affine) => self.affine_condition(affine)?,
            None => format!("{} != 0", self.scalar(module.operands(op)[0])?),
        };
        let (results, regions) = (self.variables_for(module.results(op))?, module.regions(op));
        let varies = self.any_varies(module.operands(op));
        self.branch(
            condition,
            varies,
            |this| this.region(regions[0], &results),
            |this| this.region(regions[1], &results),
        )
    }

    /// Returns a variable that holds the 1-based position of the first case that equals `value`, or 0 if none does.
    fn matching_case(&mut self, value: ValueId, cases: &[i64]) -> Translated<String> {
        let (word, value) = (self.scalar_type(value)?.word(), self.scalar(value)?);
        let chosen = self.temporary(Word::I32, "0");
        for (position, &case) in cases.iter().enumerate().rev() {
            self.line(format!("if {value} == {} {{ {chosen} = {}; }}", word.literal(case), position + 1));
        }
        Ok(chosen)
    }

    pub(super) fn index_switch(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let cases = module.attr(op, "cases").and_then(Attr::to_ints).unwrap_or_default();
        let chosen = self.matching_case(module.operands(op)[0], &cases)?;
        let (results, varies) = (self.variables_for(module.results(op))?, self.any_varies(module.operands(op)));
        module.regions(op).iter().enumerate().try_for_each(|(position, &region)| {
            self.branch(format!("{chosen} == {position}"), varies, |this| this.region(region, &results), |_| Ok(()))
        })
    }

    /// Inlines the region of `owner`, and makes what it yields the results of `op`.
    pub(super) fn inline(&mut self, op: OpId, owner: OpId) -> Translated {
        let results = self.variables_for(self.module.results(op))?;
        self.region(self.module.regions(owner)[0], &results)
    }

    pub(super) fn call(&mut self, op: OpId) -> Translated {
        let module = self.module;
        let callee = SymbolTable::new(module).resolve_attr(op, "callee");
        let Some(callee) = callee.filter(|&callee| module.entry_block(callee, 0).is_some()) else {
            return untranslatable("a call of a function with no body");
        };
        if self.state.callees.contains(&callee) || self.state.callees.len() == MAX_CALL_DEPTH {
            return untranslatable("a recursive or deeply nested call");
        }
        for (&argument, &operand) in module.arguments(module.body(callee)).iter().zip(module.operands(op)) {
            let value = self.get(operand)?;
            self.state.values.insert(argument, value);
            self.set_varying(argument, self.any_varies(&[operand]));
        }
        self.state.callees.push(callee);
        self.inline(op, callee)?;
        self.state.callees.pop();
        Ok(())
    }

    /// Translates a region with several blocks. Each block is guarded by a test of `next`, and a loop surrounds them
    /// only if there is a back edge.
    fn cfg(&mut self, entry: BlockId, results: &[Value]) -> Translated {
        let module = self.module;
        let order = reverse_postorder(module, entry);
        order[1..].iter().try_for_each(|&block| self.variables_for(module.arguments(block)).map(drop))?;
        let cfg = Cfg { order: &order, next: self.temporary(Word::I32, "0"), results };
        let blocks = |this: &mut Self| {
            order.iter().enumerate().try_for_each(|(position, &block)| {
                let run = |this: &mut Self| this.block(block).and_then(|terminator| this.jump(terminator, &cfg));
                this.branch(format!("{} == {position}", cfg.next), true, run, |_| Ok(()))
            })
        };
        let has_back_edge =
            |(position, &block)| successors(module, block).iter().any(|next| order[..=position].contains(next));
        if !order.iter().enumerate().any(has_back_edge) {
            return blocks(self);
        }
        self.emit_loop(true, None, |this| blocks(this).map(|()| this.break_if(&format!("{} < 0", cfg.next))))
    }

    fn jump(&mut self, terminator: OpId, cfg: &Cfg) -> Translated {
        let module = self.module;
        let (kind, targets, operands) =
            (module.kind(terminator), module.successors(terminator), module.operands(terminator));
        let (chosen, mut passed) = match kind {
            OpKind::CfBr => ("0".into(), operands),
            // A true `i1` is held as -1, so adding 1 selects successor 0.
            OpKind::CfCondBr => (format!("{} + 1", self.scalar(operands[0])?), &operands[1..]),
            OpKind::CfSwitch => {
                let cases = module.attr(terminator, "case_values").and_then(Attr::to_ints).unwrap_or_default();
                (self.matching_case(operands[0], &cases)?, &operands[1..])
            }
            _ => {
                self.line(format!("{} = -1;", cfg.next));
                return self.assign_yielded(terminator, cfg.results);
            }
        };
        // The condition is copied, because it may be a block argument that the branch overwrites.
        let chosen = self.temporary(Word::I32, &chosen);
        for (number, target) in targets.iter().enumerate() {
            let arguments = module.arguments(*target);
            let passed = passed.split_off(..arguments.len()).expect("a verified branch");
            let position = cfg.order.iter().position(|block| block == target).expect("a block that is reached");
            let take_branch = |this: &mut Self| {
                this.line(format!("{} = {position};", cfg.next));
                let (variables, sources) = (this.get_all(arguments)?, this.get_all(passed)?);
                this.assign(&variables, &sources)
            };
            self.branch(format!("{chosen} == {number}"), true, take_branch, |_| Ok(()))?;
        }
        Ok(())
    }
}
