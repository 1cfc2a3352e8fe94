//! The verifier. It checks each op against its row in [`crate::ops`], and the rules that involve several ops.
//!
//! One walk checks dominance, isolation, terminators, symbols, and which values are valid affine dimensions and
//! symbols. It knows nothing about an op that has no row, so it assumes whatever lets the module pass: for example,
//! that the op is a terminator, an affine scope or a symbol table.

mod dominance;

use crate::dialect::arith::IntBinary;
use crate::ops::{self, Blocks, Checked, Op, Spec};
use crate::{Attr, BlockId, Diagnostic, Effects, Module, OpId, OpKind, RegionId, Release, SymbolTable, Type, ValueId};

/// Checks the whole module, and returns the first error.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    Verifier::run(module, None).map(drop)
}

/// As [`verify`], but an error in the body of a function only makes that function unreadable. Returns those errors.
pub fn verify_each_function(module: &mut Module) -> Result<Vec<Diagnostic>, Diagnostic> {
    let invalid = Verifier::run(module, Some(Vec::new()))?;
    let confine = |(function, error)| match module.make_unreadable(function, &error) {
        Some(()) => Ok(error),
        None => Err(error),
    };
    invalid.into_iter().map(confine).collect()
}

/// Whether the op passes the checks of its own row.
pub fn is_well_formed(module: &Module, op: OpId) -> bool {
    ops::of(module.kind(op)).is_some_and(|spec| spec.check(Op::new(module, op)).is_ok())
}

type Invalid = Vec<(OpId, Diagnostic)>;
type Verified = Result<(), Box<Diagnostic>>;

/// The value's definition dominates the current op. This and the next flags make up `Verifier::facts`.
const VISIBLE: u8 = 1;
const DIMENSION: u8 = 2;
const SYMBOL: u8 = 4;
/// The value is defined directly in the nearest affine scope, or outside it.
const TOP_LEVEL: u8 = 8;
const EVERYTHING: u8 = VISIBLE | DIMENSION | SYMBOL | TOP_LEVEL;

struct Verifier<'m> {
    module: &'m Module,
    symbols: &'m SymbolTable<'m>,
    /// The flags of each value at the current op, indexed by value id.
    facts: Vec<u8>,
    /// The visible values in order of definition, so that those of a region can be removed when it ends.
    visible: Vec<ValueId>,
    /// The functions with an error in their bodies. It is `None` if any error ends the walk.
    invalid: Option<Invalid>,
}

#[cold]
fn op_error(op: Op, message: &str) -> Box<Diagnostic> {
    let message = crate::diagnostic::shortened(format!("`{}` {message}", op.kind().name()));
    Box::new(Diagnostic::error(op.module.location(op.id), message))
}

impl Verifier<'_> {
    fn run(module: &Module, invalid: Option<Invalid>) -> Result<Invalid, Diagnostic> {
        let (symbols, facts) = (&SymbolTable::new(module), vec![0; module.value_capacity()]);
        let mut verifier = Verifier { module, symbols, facts, visible: Vec::with_capacity(64), invalid };
        verifier.op(module.root()).map_err(|error| *error)?;
        Ok(verifier.invalid.unwrap_or_default())
    }

    #[inline]
    fn is(&self, value: ValueId, fact: u8) -> bool {
        self.facts[value.index()] & fact != 0
    }

    #[inline]
    fn define(&mut self, values: &[ValueId], facts: u8) {
        for &value in values {
            if !self.is(value, VISIBLE) {
                self.visible.push(value);
            }
            self.facts[value.index()] |= facts;
        }
    }

    fn pop_visible(&mut self, mark: usize) {
        self.visible.drain(mark..).for_each(|value| self.facts[value.index()] = 0);
    }

    fn op(&mut self, id: OpId) -> Verified {
        let op = Op::new(self.module, id);
        let spec = ops::of(op.kind());
        self.check(op, spec).map_err(|message| op_error(op, &message))?;
        if op.regions().is_empty() {
            return Ok(());
        }
        let inside = spec
            .filter(|spec| spec.affine_scope || spec.isolated)
            .map(|spec| if spec.isolated { 0 } else { EVERYTHING });
        let outside: Vec<(ValueId, u8)> = inside.map_or_else(Vec::new, |facts| {
            self.visible
                .iter()
                .map(|&value| (value, std::mem::replace(&mut self.facts[value.index()], facts)))
                .collect()
        });
        for (index, &region) in op.regions().iter().enumerate() {
            let mark = self.visible.len();
            match (self.region(op, spec, region, spec.map(|spec| spec.blocks(index))), &mut self.invalid) {
                (Err(error), Some(invalid)) if op.kind().is_function() => {
                    invalid.push((id, *error));
                    self.pop_visible(mark);
                }
                (outcome, _) => outcome?,
            }
        }
        outside.into_iter().for_each(|(value, facts)| self.facts[value.index()] = facts);
        Ok(())
    }

    fn check(&self, op: Op, spec: Option<&Spec>) -> Checked {
        let module = self.module;
        if let Some(position) = op.operands.iter().position(|&operand| !self.is(operand, VISIBLE)) {
            return Err(format!("uses {} where its definition does not reach", self.describe(op, position)));
        }
        let ends_block = op.kind().is_terminator() || !module.successors(op.id).is_empty();
        if ends_block && module.next_op(op.id).is_some() {
            return Err("must be the last op of its block".into());
        }
        for &successor in module.successors(op.id) {
            let region = module.parent_block(op.id).and_then(|block| module.block_region(block));
            if region.is_none_or(|region| {
                module.block_region(successor) != Some(region) || module.blocks(region)[0] == successor
            }) {
                return Err("can only branch to a block of its own region, and not to the entry block".into());
            }
        }
        let Some(spec) = spec else { return Ok(()) };
        spec.check(op)?;
        self.check_affine_operands(op)?;
        // An unknown op around this one may be a symbol table of its own.
        let in_unknown = || module.ancestors(op.id).any(|outer| ops::of(module.kind(outer)).is_none());
        spec.symbol_rules
            .map_or(Ok(()), |rules| rules(op, self.symbols).or_else(|error| in_unknown().then_some(()).ok_or(error)))
    }

    fn describe(&self, op: Op, position: usize) -> String {
        self.module
            .value_name(op.operands[position])
            .map_or_else(|| format!("operand {position}"), |name| format!("`%{name}`"))
    }

    fn check_affine_operands(&self, op: Op) -> Checked {
        use OpKind::*;
        // MLIR 19 requires valid symbols only in bounds and conditions. In subscripts, a valid dimension will do.
        let is_19 = self.module.release == Some(Release::V19);
        let subscript = if is_19 { DIMENSION } else { SYMBOL };
        // Each map's name, and how many other operands come before its own.
        let (maps, symbol): (&[(&str, usize)], u8) = match op.kind() {
            AffineFor => (&[("lowerBoundMap", 0), ("upperBoundMap", 0)], SYMBOL),
            AffineParallel => (&[("lowerBoundsMap", 0), ("upperBoundsMap", 0)], SYMBOL),
            AffineIf => (&[("condition", 0)], SYMBOL),
            AffineLoad | AffineVectorLoad => (&[("map", 1)], subscript),
            AffineStore | AffineVectorStore => (&[("map", 2)], subscript),
            AffinePrefetch => (&[("map", 1)], DIMENSION),
            AffineDmaStart => (&[("src_map", 1), ("dst_map", 1), ("tag_map", 1)], DIMENSION),
            AffineDmaWait => (&[("tag_map", 1)], DIMENSION),
            AffineApply if !is_19 => (&[("map", 0)], SYMBOL),
            _ => return Ok(()),
        };
        let mut next = 0;
        for &(name, skipped) in maps {
            let Some(Attr::Map(map) | Attr::Set(crate::IntegerSet { constraints: map, .. })) = op.attr(name) else {
                continue;
            };
            next += skipped;
            for (input, position) in (next..next + map.inputs()).enumerate() {
                let (fact, what) =
                    if input < map.dims as usize { (DIMENSION, "dimension") } else { (symbol, "symbol") };
                let value = op.operands[position];
                // `affine.apply` accepts any index, except that a value that is only a valid dimension cannot be its
                // symbol.
                if !self.is(value, fact) && (op.kind() != AffineApply || self.is(value, DIMENSION)) {
                    return Err(format!("uses {}, which is no valid affine {what} here", self.describe(op, position)));
                }
            }
            next += map.inputs();
        }
        Ok(())
    }

    /// The flags for the results of an op that is not directly in an affine scope.
    fn result_facts(&self, op: Op) -> u8 {
        let module = self.module;
        if !op.results.iter().any(|&result| module.type_of(result) == Type::Index) {
            return VISIBLE;
        }
        let all = |fact| op.operands.iter().all(|&value| self.is(value, fact) && module.type_of(value) == Type::Index);
        let is_size = || {
            let made_by = module.defining_op(op.operands[0]).map(|source| module.kind(source));
            self.is(op.operands[0], TOP_LEVEL) || made_by.is_some_and(|kind| kind.name().starts_with("memref."))
        };
        match op.kind() {
            _ if all(SYMBOL) && is_pure(module, op.id) => VISIBLE | DIMENSION | SYMBOL,
            OpKind::MemRefDim | OpKind::TensorDim if is_size() => VISIBLE | DIMENSION | SYMBOL,
            OpKind::AffineApply | OpKind::AffineLinearizeIndex | OpKind::AffineDelinearizeIndex if all(DIMENSION) => {
                VISIBLE | DIMENSION
            }
            _ => VISIBLE,
        }
    }

    fn region(&mut self, owner: Op, spec: Option<&Spec>, region: RegionId, shape: Option<Blocks>) -> Verified {
        let (module, mark) = (self.module, self.visible.len());
        let is_scope = spec.is_none_or(|spec| spec.affine_scope);
        match *module.blocks(region) {
            [] => {}
            [block] if spec.is_none() || matches!(owner.kind(), OpKind::Module | OpKind::GpuModule) => {
                self.define_all(block);
                self.block(owner, block, is_scope, false)?;
            }
            [block] => self.block(owner, block, is_scope, shape != Some(Blocks::Unterminated))?,
            ref blocks => {
                let (tree, unreachable) = dominance::tree(module, blocks);
                let mut marks = Vec::new();
                for (block, depth) in tree {
                    self.pop_visible(marks.get(depth).copied().unwrap_or(self.visible.len()));
                    marks.truncate(depth);
                    marks.push(self.visible.len());
                    self.block(owner, block, is_scope, true)?;
                }
                // As in MLIR, everything dominates a block that cannot be reached.
                blocks.iter().filter(|_| !unreachable.is_empty()).for_each(|&block| self.define_all(block));
                unreachable.into_iter().try_for_each(|block| self.block(owner, block, is_scope, true))?;
            }
        }
        self.pop_visible(mark);
        Ok(())
    }

    fn define_all(&mut self, block: BlockId) {
        let module = self.module;
        self.define(module.arguments(block), EVERYTHING);
        module.ops(block).for_each(|op| self.define(module.results(op), EVERYTHING));
    }

    fn block(&mut self, owner: Op, block: BlockId, is_scope: bool, terminated: bool) -> Verified {
        let module = self.module;
        let (arguments, is_19) = (module.arguments(block), module.release == Some(Release::V19));
        self.define(arguments, if is_scope { EVERYTHING } else { VISIBLE });
        match owner.kind() {
            OpKind::AffineFor if !is_19 => self.define(&arguments[..1], DIMENSION),
            OpKind::AffineFor | OpKind::AffineParallel => self.define(arguments, DIMENSION),
            _ => {}
        }
        let is_table = matches!(owner.kind(), OpKind::Module | OpKind::GpuModule);
        for id in module.ops(block) {
            let op = Op::new(module, id);
            if is_table
                && module
                    .symbol_name(id)
                    .and_then(|name| self.symbols.get(owner.id, name))
                    .is_some_and(|first| first != id)
            {
                return Err(op_error(op, "has the name of an earlier symbol"));
            }
            self.op(id)?;
            self.define(op.results, if is_scope { EVERYTHING } else { self.result_facts(op) });
        }
        match module.last_op(block).map(|last| Op::new(module, last)) {
            None if terminated => Err(op_error(owner, "has an empty block, which lacks a terminator")),
            Some(last) if terminated && !last.kind().is_terminator() && ops::of(last.kind()).is_some() => {
                Err(op_error(last, "ends a block, but is no terminator"))
            }
            _ => Ok(()),
        }
    }
}

/// Whether upstream might consider the op free of effects and safe to speculate. An unknown op counts as pure.
fn is_pure(module: &Module, op: OpId) -> bool {
    let divisor = |op| module.operands(op).get(1).and_then(|&divisor| module.constant_int(divisor));
    let mut pure = true;
    module.walk(op, &mut |op| {
        pure &= match module.kind(op) {
            OpKind::IntBinary(IntBinary::DivSI | IntBinary::CeilDivSI) => {
                divisor(op).is_some_and(|divisor| !matches!(divisor, 0 | -1))
            }
            OpKind::IntBinary(IntBinary::DivUI | IntBinary::CeilDivUI) => {
                divisor(op).is_some_and(|divisor| divisor != 0)
            }
            OpKind::Other(_) | OpKind::UnrealizedConversionCast => true,
            kind => matches!(kind.effects(), Effects::None | Effects::Terminator | Effects::Nested),
        }
    });
    pure
}
