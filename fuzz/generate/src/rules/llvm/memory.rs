//! Rules for the `llvm` ops on memory. Each fills a few cells on the stack, applies its op, and reads them all back.

use loopcheck_ir::dialect::llvm::{
    ATOMIC_KINDS, DYNAMIC_INDEX, GEP_INBOUNDS, GEP_NUSW, GEP_NUW, LlvmEffect, LlvmElementwise, LlvmValue,
};
use loopcheck_ir::{Attr, OpKind, OpState, Type, ValueId};

use super::super::shared::{hidden_condition, offer_results, state};
use super::{lane_count, lanes, member};
use crate::builder::{Class, Generator};
use crate::range::{Interval, Size};

/// `seq_cst`.
const STRONGEST_ORDERING: i64 = 7;

/// As many cells on the stack as a vector has lanes.
struct Cells {
    start: ValueId,
    vector: Type,
    count: i64,
    /// The bytes of one cell.
    size: i64,
}

impl Cells {
    fn new(g: &mut Generator, class: Class) -> Option<Self> {
        g.is_on_host().then_some(())?;
        let mut contents = lanes(g, class);
        if !Class::Sized.holds(g.type_of(contents).element()) {
            contents = g.convert(contents, Type::I32);
        }
        let (vector, count) = (g.type_of(contents), lane_count(g, contents));
        let (size, length) = (vector.element().data_layout()?.size, g.number(count, Type::I64));
        let start = g
            .value(state(OpKind::LlvmAlloca, &[length], Type::POINTER).attr("elem_type", Attr::Type(vector.element())));
        g.build(OpState::new(OpKind::LlvmStore).operands(&[contents, start]).attr("alignment", Attr::i64(size)));
        Some(Self { start, vector, count, size })
    }

    /// A pointer to one of the first `limit` cells, or with `lanes` a vector of such pointers.
    fn pointer(&self, g: &mut Generator, limit: i64, lanes: Option<i64>) -> ValueId {
        let of = |element| lanes.map_or(element, |lanes| Type::vector(&[lanes], element));
        let any = g.scalar(of(Type::I32));
        let index = g.operand_within(any, Interval::new(0, limit - 1), 0);
        let mut gep = state(LlvmValue::Gep, &[self.start, index], of(Type::POINTER))
            .attr("rawConstantIndices", Attr::IntArray(32, [DYNAMIC_INDEX].into()))
            .attr("elem_type", Attr::Type(self.vector.element()));
        if g.is_recent() && g.chance(60) {
            let flags = g.pick(&[GEP_INBOUNDS | GEP_NUSW, GEP_NUSW, GEP_NUW, GEP_INBOUNDS | GEP_NUSW | GEP_NUW]);
            gep = gep.attr("noWrapFlags", Attr::int(flags, Type::I32));
        }
        g.value(gep)
    }

    fn offer(&self, g: &mut Generator) -> Option<()> {
        offer_results(g, state(OpKind::LlvmLoad, &[self.start], self.vector).attr("alignment", Attr::i64(self.size)))
    }
}

/// Loads or stores one cell, through a pointer that may pass through an integer or another address space.
pub(in crate::rules) fn access(g: &mut Generator, kind: OpKind) -> Option<()> {
    use LlvmElementwise::{AddrSpaceCast, IntToPtr, PtrToInt};
    let cells = Cells::new(g, Class::Sized)?;
    let mut pointer = cells.pointer(g, cells.count, None);
    let casts = match kind {
        OpKind::LlvmElementwise(AddrSpaceCast) => {
            &[(AddrSpaceCast, Type::Pointer(1)), (AddrSpaceCast, Type::POINTER)][..]
        }
        OpKind::LlvmElementwise(_) => &[(PtrToInt, Type::I64), (IntToPtr, Type::POINTER)],
        _ => &[],
    };
    for &(cast, ty) in casts {
        pointer = g.value(state(cast, &[pointer], ty));
    }
    if kind == OpKind::LlvmLoad || g.chance(30) {
        return offer_results(g, state(OpKind::LlvmLoad, &[pointer], cells.vector.element()));
    }
    let value = g.scalar(cells.vector.element());
    g.simple(OpKind::LlvmStore, &[value, pointer]);
    cells.offer(g)
}

pub(in crate::rules) fn atomic(g: &mut Generator, kind: OpKind) -> Option<()> {
    (!g.is_parallel()).then_some(())?;
    // The last kinds came after MLIR 19.
    let (number, reduction) = g.pick(&ATOMIC_KINDS[..ATOMIC_KINDS.len() - if g.is_recent() { 0 } else { 2 }]);
    let is_float = reduction.name().ends_with('f') && kind == OpKind::LlvmAtomicRmw;
    let cells = Cells::new(g, if is_float { Class::Float } else { Class::Signless })?;
    let (ty, ordering) = (cells.vector.element(), Attr::i64(STRONGEST_ORDERING));
    let (pointer, value) = (cells.pointer(g, cells.count, None), g.scalar(ty));
    if kind == OpKind::LlvmAtomicRmw {
        offer_results(
            g,
            state(kind, &[pointer, value], ty).attr("bin_op", Attr::i64(number)).attr("ordering", ordering),
        )?;
    } else {
        let expected = if g.chance(50) { g.value(state(OpKind::LlvmLoad, &[pointer], ty)) } else { g.scalar(ty) };
        let exchange = state(kind, &[pointer, expected, value], Type::structure(&[ty, Type::I1]));
        let pair = g.value(exchange.attr("success_ordering", ordering.clone()).attr("failure_ordering", ordering));
        member(g, pair, &[1]).and_then(|succeeded| g.offer(succeeded))?;
    }
    cells.offer(g)
}

/// `llvm.intr.trap`, on a branch that is never taken.
fn untaken_trap(g: &mut Generator, kind: OpKind) -> Option<()> {
    g.has(OpKind::ScfIf).then_some(())?;
    let (condition, then) = (hidden_condition(g, false), g.region_with(&[]));
    let (block, otherwise) = (g.blocks(then)[0], g.new_region());
    g.at_end(block).simple(kind, &[]);
    g.at_end(block).simple(OpKind::ScfYield, &[]);
    g.build(OpState::new(OpKind::ScfIf).operands(&[condition]).region(then).region(otherwise));
    Some(())
}

pub(in crate::rules) fn effect(g: &mut Generator, kind: OpKind) -> Option<()> {
    use LlvmEffect::*;
    let OpKind::LlvmEffect(member) = kind else { return None };
    let (op, int) = (OpState::new(kind), |value| Attr::int(value, Type::I32));
    match member {
        _ if !g.is_on_host() || member == Fence && g.is_parallel() => return None,
        CmpXchg => return atomic(g, kind),
        Trap => return untaken_trap(g, kind),
        StackSave | StackRestore => {
            let mark = g.value(state(StackSave, &[], Type::POINTER));
            let accessed = access(g, OpKind::LlvmStore);
            g.simple(StackRestore.into(), &[mark]);
            return accessed;
        }
        _ => {}
    }
    // Bytes that are set need not be a float that arithmetic can keep.
    let cells = Cells::new(g, if member == Memset { Class::Signless } else { Class::Sized })?;
    let length = g.between(1, cells.count);
    let (shape, bytes) = ([Size::fixed(length)], length * cells.size);
    let lanes = matches!(member, MaskedGather | MaskedScatter).then_some(length);
    let pointer = cells.pointer(g, cells.count - if lanes.is_some() { 0 } else { length - 1 }, lanes);
    let ty = cells.vector.with_shape(&[length]);
    let masked = |g: &mut Generator| [g.operand(ty.with_element(Type::I1), &shape), g.operand(ty, &shape)];
    let op = match member {
        Memcpy | Memmove | Memset => {
            let from = match member {
                Memset => g.scalar(Type::I8),
                Memmove => cells.pointer(g, cells.count - length + 1, None),
                _ => Cells::new(g, Class::Exactly(ty.element())).filter(|other| other.count >= length)?.start,
            };
            op.operands(&[pointer, from, g.number(bytes, Type::I64)]).attr("isVolatile", Attr::bool(false))
        }
        MaskedLoad | MaskedGather | ExpandLoad => {
            let load = op.operands(&[pointer]).operands(&masked(g)).result(ty);
            return offer_results(g, if member == ExpandLoad { load } else { load.attr("alignment", int(cells.size)) });
        }
        MaskedStore | MaskedScatter | CompressStore => {
            let [mask, value] = masked(g);
            let store = op.operands(&[value, pointer, mask]);
            if member == CompressStore { store } else { store.attr("alignment", int(cells.size)) }
        }
        Fence => op.attr("ordering", Attr::i64(STRONGEST_ORDERING)),
        Prefetch => op.operands(&[pointer]).attr("rw", int(g.between(0, 1))).attr("hint", int(3)).attr("cache", int(1)),
        Assume => op.operands(&[hidden_condition(g, true)]).attr("op_bundle_sizes", Attr::IntArray(32, [].into())),
        CmpXchg | Trap | StackSave | StackRestore => return None,
    };
    g.build(op);
    cells.offer(g)
}
