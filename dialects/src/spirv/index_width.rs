//! Keeps the width of `index` out of a comparison with SPIR-V that holds it in 32 bits.
//!
//! Whoever chooses that width promises that it is enough. So the source is made to assume that each `index` op gives the
//! same result in 32 bits as in 64, and an input on which one does not is dropped.

use loopcheck_ir::dialect::arith::{IntBinary, IntPredicate};
use loopcheck_ir::{ASSUMPTION_MESSAGE, Attr, Builder, Module, OpId, OpKind, OpState, SymbolTable, Type, ValueId};
use rustc_hash::FxHashSet;

use crate::ops::assume;

/// An induction variable and a step that are both below this do not overflow in their sum.
const LIMIT: i64 = 1 << 30;

const MESSAGE: &str = "the target's SPIR-V holds an `index` in 32 bits, which may not be enough here";

/// The ends of the names of the ops that read their `index` operands as unsigned.
const UNSIGNED: [&str; 9] = ["divui", "remui", "shrui", "castui", "divu", "remu", "shru", "castu", "ui_extended"];

const SHIFTS: [&str; 6] = ["shli", "shrsi", "shrui", "index.shl", "index.shrs", "index.shru"];

/// The ops that give another result for each width.
const SHOW_WIDTH: [&str; 4] = ["index.sizeof", "math.ctlz", "math.cttz", "math.ctpop"];

/// The functions of a target that hold an `index` in 32 bits.
#[derive(Default)]
pub(crate) struct Narrowed {
    names: FxHashSet<String>,
    /// The kernels of a source may have other names, or none.
    has_kernels: bool,
}

impl Narrowed {
    pub(super) fn add(&mut self, module: &Module, function: OpId) {
        self.has_kernels |= module.kind(function) == OpKind::GpuFunc;
        self.names.extend(module.symbol_name(function).map(str::to_owned));
    }

    /// Leaves out those that hold it so in the source too.
    pub fn without(self, source: &Self) -> Self {
        Self { names: &self.names - &source.names, has_kernels: self.has_kernels && !source.has_kernels }
    }
}

/// Assumes that each element of `value`, if it is of `index`, is at least `lowest` and below `end`.
fn assume_within(builder: &mut Builder, value: ValueId, lowest: i64, end: i64) {
    let ty = builder.type_of(value);
    let elements = match ty {
        Type::Index => vec![value],
        Type::Vector(_) if ty.element() == Type::Index && !ty.is_scalable() => {
            let count = ty.shape().unwrap_or(&[]).iter().product::<i64>() as usize;
            let op = builder
                .build(OpState::new(OpKind::VectorToElements).operands(&[value]).results(&vec![Type::Index; count]));
            builder.results(op).to_vec()
        }
        _ => return,
    };
    let [lowest, length] = [lowest, end - lowest].map(|it| builder.const_index(it));
    for element in elements {
        let distance = builder.binary(IntBinary::SubI, element, lowest);
        let holds = builder.cmpi(IntPredicate::Ult, distance, length);
        let assumption = assume(builder, holds);
        builder.set_attr(assumption, ASSUMPTION_MESSAGE, Attr::string(MESSAGE));
    }
}

fn constrain(module: &mut Module, op: OpId) {
    let (name, operands, results) = (module.kind(op).name(), module.operands(op).to_vec(), module.results(op).to_vec());
    let is_among = |names: &[&str]| names.iter().any(|end| name.ends_with(end));
    let builder = &mut Builder::before(module, op);
    let lowest = if is_among(&UNSIGNED) || builder.attr(op, "unsignedCmp").is_some() { 0 } else { -LIMIT };
    operands.iter().for_each(|&operand| assume_within(builder, operand, lowest, LIMIT));
    if let (true, &[_, amount]) = (is_among(&SHIFTS), &operands[..]) {
        assume_within(builder, amount, 0, 32);
    }
    builder.point = builder.after(op);
    let end = if is_among(&SHOW_WIDTH) { -LIMIT } else { LIMIT };
    results.iter().for_each(|&result| assume_within(builder, result, -LIMIT, end));
}

/// Whether ops may be put around `op`. The regions of some ops hold only ops of certain kinds.
fn has_room(module: &Module, op: OpId) -> bool {
    let is_fixed = |parent| matches!(module.kind(parent).name(), "vector.mask" | "scf.forall.in_parallel");
    !module.parent_op(op).is_some_and(is_fixed)
}

/// Adds the assumptions to each function and kernel of `source` that is `narrowed` in the target, and to their callees.
pub(crate) fn assume_small_indices(source: &mut Module, narrowed: &Narrowed) {
    let is_narrowed = |op| match source.kind(op) {
        OpKind::GpuLaunch | OpKind::GpuFunc => narrowed.has_kernels,
        OpKind::Func => source.symbol_name(op).is_some_and(|name| narrowed.names.contains(name)),
        _ => false,
    };
    let (symbols, mut pending) = (SymbolTable::new(source), source.find_all(source.root(), is_narrowed));
    let (mut seen, mut ops) = (FxHashSet::default(), Vec::new());
    while let Some(outer) = pending.pop() {
        for op in source.find_all(outer, |op| op != outer && seen.insert(op)) {
            pending.extend(source.attr(op, "callee").and_then(Attr::as_symbol).and_then(|it| symbols.resolve(op, it)));
            ops.extend(has_room(source, op).then_some(op));
        }
    }
    ops.into_iter().for_each(|op| constrain(source, op));
}

/// Whether `function` of a described source has been given such assumptions.
pub fn assumes_small_indices(source: &Module, function: OpId) -> bool {
    !source
        .find_all(function, |op| source.attr(op, ASSUMPTION_MESSAGE).and_then(Attr::as_str) == Some(MESSAGE))
        .is_empty()
}
