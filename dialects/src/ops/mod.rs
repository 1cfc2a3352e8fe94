//! Replaces each described op by ops that the interpreter runs. An op that fits none of its descriptions stays.

mod buffers;
mod promises;
mod pure;
mod region;
mod template;

use loopcheck_ir::dialect::arith::Cast;
use loopcheck_ir::{Attr, Builder, DYNAMIC, Module, OpId, OpKind, OpState, Type, ValueId, is_well_formed};
use rustc_hash::FxHashMap;

pub(crate) use self::promises::assume;
use self::template::Templates;
pub use self::template::is_from_description;
use crate::description::{Meaning, OpDescription};
use crate::registry::Dialects;

const SEGMENTS: &str = "operandSegmentSizes";

/// The operands of an op, in the groups that descriptions count.
pub(crate) struct Operands {
    values: Vec<ValueId>,
    /// Where each group starts, and where the last one ends.
    starts: Vec<usize>,
}

impl Operands {
    pub fn of(module: &Module, op: OpId) -> Self {
        let values = module.operands(op).to_vec();
        let sizes = module.attr_or_property(op, SEGMENTS).and_then(Attr::as_int_array);
        let sizes = sizes.map_or_else(|| vec![1; values.len()], <[i64]>::to_vec);
        let ends = sizes.into_iter().scan(0usize, |end, size| {
            *end = end.saturating_add(size as usize).min(values.len());
            Some(*end)
        });
        Self { starts: std::iter::once(0).chain(ends).collect(), values }
    }

    pub fn group(&self, group: usize) -> &[ValueId] {
        self.starts.get(group..).and_then(<[usize]>::first_chunk).map_or(&[], |&[start, end]| &self.values[start..end])
    }

    fn starting_at(&self, group: usize) -> &[ValueId] {
        self.starts.get(group).map_or(&[], |&start| &self.values[start..])
    }
}

pub(crate) fn applies(description: &OpDescription, module: &Module, op: OpId) -> bool {
    description.unless.iter().all(|name| module.attr_or_property(op, name).is_none())
}

/// One attempt to build, just before an op, what a description says of it.
struct Rewrite<'a> {
    builder: Builder<'a>,
    op: OpId,
    description: &'a OpDescription,
    operands: Operands,
    results: Vec<Type>,
}

impl Rewrite<'_> {
    fn selected(&self) -> Vec<ValueId> {
        match &self.description.operands {
            Some(groups) => groups.iter().flat_map(|&group| self.operands.group(group)).copied().collect(),
            None => self.operands.values.clone(),
        }
    }

    fn attr(&self, name: &Option<String>) -> Option<Attr> {
        self.builder.attr_or_property(self.op, name.as_ref()?).cloned()
    }

    /// The dynamic sizes of each result. They are all empty if the description does not say where the sizes are.
    fn sizes(&self) -> Option<Vec<Vec<ValueId>>> {
        let Some(group) = self.description.sizes else { return Some(vec![Vec::new(); self.results.len()]) };
        let mut rest = self.operands.starting_at(group);
        let mut take =
            |ty: &Type| rest.split_off(..ty.shape().unwrap_or(&[]).iter().filter(|&&it| it == DYNAMIC).count());
        let sizes: Vec<Vec<_>> = self.results.iter().map(|ty| take(ty).map(Into::into)).collect::<Option<_>>()?;
        sizes.iter().flatten().all(|&size| self.builder.type_of(size) == Type::Index).then_some(sizes)
    }

    /// With `sizes`, an empty tensor in the shape of each result that is a tensor.
    fn destinations(&mut self) -> Option<Vec<ValueId>> {
        let results = self.results.clone().into_iter().zip(self.sizes()?);
        let tensors = results.filter(|(ty, _)| self.description.sizes.is_some() && ty.as_tensor().is_some());
        let empty = |(ty, sizes): (Type, Vec<_>)| OpState::new(OpKind::TensorEmpty).operands(&sizes).result(ty);
        let states: Vec<_> = tensors.map(empty).collect();
        Some(states.into_iter().map(|state| self.builder.value(state)).collect())
    }

    /// `value` as a value of type `ty`, if that takes no more than a cast which keeps it.
    fn convert(&mut self, value: ValueId, ty: Type) -> Option<ValueId> {
        let cast: OpKind = match (self.builder.type_of(value), ty) {
            (from, to) if from == to => return Some(value),
            (Type::Tensor(_), Type::Tensor(_)) => OpKind::TensorCast,
            (from @ Type::MemRef(ours), Type::MemRef(theirs)) if ours.space != theirs.space => {
                let moved =
                    loopcheck_ir::MemRefType { space: theirs.space.clone(), ..(*ours).clone() }.shaped(from.shape());
                let moved = self.builder.cast(OpKind::MemRefMemorySpaceCast, value, moved);
                return self.convert(moved, ty);
            }
            (Type::MemRef(_), Type::MemRef(_)) => OpKind::MemRefCast,
            (Type::Int(_), Type::Index) => Cast::IndexCast.into(),
            _ => return None,
        };
        let converted = self.builder.cast(cast, value, ty);
        is_well_formed(&self.builder, self.builder.defining_op(converted)?).then_some(converted)
    }

    /// The first of `values`, one for each result.
    fn as_results(&mut self, values: &[ValueId]) -> Option<Vec<ValueId>> {
        let values = values.get(..self.results.len())?;
        values.iter().zip(self.results.clone()).map(|(&value, ty)| self.convert(value, ty)).collect()
    }

    fn identity(&mut self) -> Option<Vec<ValueId>> {
        let results = self.as_results(&self.selected())?;
        self.promise_sizes(&results, &self.sizes()?);
        self.promise_ranges(&results)?;
        Some(results)
    }

    /// A binary op with another number of operands combines them from left to right.
    fn fold(&mut self, kind: OpKind) -> Option<Vec<ValueId>> {
        let result = self.selected().into_iter().reduce(|all, next| self.builder.binary(kind, all, next))?;
        self.as_results(&[result])
    }

    /// Changes the op in place, so that its regions stay. Returns whether it is then well-formed.
    fn rename(&mut self, kind: OpKind) -> bool {
        let (op, description) = (self.op, self.description);
        // The rules of these involve other ops, which may have yet to be described.
        let is_checked_later = kind.is_terminator() || !self.builder.regions(op).is_empty();
        let renamed = match is_checked_later {
            true => op,
            false => self.builder.clone_op(op, loopcheck_ir::Point::Before(op), &mut Default::default()),
        };
        if let Some(groups) = &description.operands {
            let groups: Vec<_> = groups.iter().map(|&group| self.operands.group(group)).collect();
            self.builder.set_segments(renamed, &groups);
        }
        self.builder.rename_op(renamed, kind, |name| description.ignore.iter().any(|it| it == name));
        let fits = is_checked_later || is_well_formed(&self.builder, renamed);
        if fits && renamed != op {
            let results = self.builder.results(renamed).to_vec();
            self.builder.replace_op(op, &results);
        }
        fits
    }

    /// Returns whether the op has been replaced. If not, some ops before it may have been built in vain.
    fn apply(&mut self, argument: Option<ValueId>, templates: &mut Templates) -> bool {
        let op = self.op;
        let is_simple = self.builder.regions(op).is_empty() && self.builder.successors(op).is_empty();
        let before = self.builder.previous_op(op);
        if let Some((group, &first)) = self.description.operand_sizes.zip(self.operands.values.first()) {
            let sizes = self.operands.starting_at(group).to_vec();
            self.promise_sizes(&[first], &[sizes]);
        }
        let results = match &self.description.meaning {
            Meaning::Op(kind @ (OpKind::IntBinary(_) | OpKind::FloatBinary(_)))
                if is_simple && self.selected().len() != 2 =>
            {
                self.fold(*kind)
            }
            Meaning::Op(kind) => return self.rename(*kind),
            Meaning::Region => return self.inline_region().is_some(),
            Meaning::Pure => self.pure(),
            Meaning::Nothing => self.results.is_empty().then(Vec::new),
            Meaning::Unknown | Meaning::Placeholder | Meaning::Lowered(_) => None,
            _ if !is_simple => None,
            Meaning::Identity => self.identity(),
            Meaning::Input => argument.map(|it| vec![it]),
            Meaning::Buffer => argument.and_then(|it| self.buffer(it)),
            Meaning::Load => self.load(),
            Meaning::Store => self.store(),
            Meaning::Function(text) => self.instantiate(text, templates),
        };
        let module = &mut *self.builder;
        let is_valid = |it: OpId| module.kind(it).name() == loopcheck_ir::PURE_OP || is_well_formed(module, it);
        let results = results.filter(|_| built(module, before, op).into_iter().all(is_valid));
        results.map(|results| module.replace_op(op, &results)).is_some()
    }
}

/// The ops after `before` and before `op`, last first.
pub(crate) fn built(module: &Module, before: Option<OpId>, op: OpId) -> Vec<OpId> {
    std::iter::successors(module.previous_op(op), |&it| module.previous_op(it))
        .take_while(|&it| Some(it) != before)
        .collect()
}

/// `arguments` has the argument that stands for each input and buffer.
pub(crate) fn replace(module: &mut Module, dialects: &Dialects, arguments: &FxHashMap<OpId, ValueId>) {
    let mut templates = Templates::default();
    for op in module.find_all(module.root(), |op| matches!(module.kind(op), OpKind::Other(_))) {
        // An op is gone if it was inside one that has been replaced, or if it ended the region of one.
        let (OpKind::Other(name), true) = (module.kind(op), module.contains(module.root(), op)) else { continue };
        for description in dialects.of_op(&name) {
            let (before, operands) = (module.previous_op(op), Operands::of(module, op));
            let (results, is_meant) = (module.types_of(module.results(op)).to_vec(), applies(description, module, op));
            let mut rewrite = Rewrite { builder: Builder::before(module, op), op, description, operands, results };
            if is_meant && rewrite.apply(arguments.get(&op).copied(), &mut templates) {
                break;
            }
            built(module, before, op).into_iter().for_each(|it| module.erase(it));
        }
    }
}
