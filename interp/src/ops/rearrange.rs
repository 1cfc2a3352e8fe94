//! Runs the `vector` ops that copy lanes to other positions, where the types and attributes alone decide which.

use loopcheck_ir::{Attr, OpId, OpKind};
use triomphe::Arc;

use crate::code::{Code, Reg, RegClass};
use crate::dense::Walk;
use crate::fault::{Fallible, unsupported};
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::ScalarType;
use crate::shape::{Dims, element_count, row_major_strides, span};

/// An insert copies a vector of at most this many lanes, since that is cheaper than taking it from its register.
const COPIED_LANES: usize = 256;

#[derive(Debug)]
pub(crate) struct Rearrangement {
    from: (RegClass, Reg),
    to: (RegClass, Reg),
    num: ScalarType,
    shape: &'static [i64],
    /// The second operand, if the first goes into a copy of it. Otherwise the result is taken from the first.
    into: Option<Reg>,
    /// The position in the larger vector at which `walk` starts.
    first: usize,
    walk: Walk,
    /// The number of lanes that are copied.
    count: usize,
}

impl Rearrangement {
    pub fn describes(kind: OpKind) -> bool {
        use OpKind::*;
        matches!(
            kind,
            VectorBroadcast
                | VectorSplat
                | VectorTranspose
                | VectorShapeCast
                | VectorExtract
                | VectorExtractStridedSlice
                | VectorInsert
                | VectorInsertStridedSlice
        )
    }

    /// Returns `None` for an extract or insert whose position is dynamic or out of range.
    pub fn of(code: &Code, op: OpId) -> Option<Self> {
        let (module, kind) = (code.module, code.module.kind(op));
        let (source, result) = (module.operands(op)[0], module.result(op));
        let [from, to] = [source, result].map(|value| module.type_of(value).shape().unwrap_or(&[]));
        let inserts = matches!(kind, OpKind::VectorInsert | OpKind::VectorInsertStridedSlice);
        // The walk goes over the whole of one vector, and over some positions of the other.
        let (whole, other) = if inserts { (from, to) } else { (to, from) };
        let (rows, list) = (row_major_strides(other), |name| module.attr(op, name).and_then(Attr::to_ints));
        let (offsets, strides): (Vec<i64>, Dims) = match kind {
            OpKind::VectorBroadcast | OpKind::VectorSplat => {
                let kept = other.iter().zip(&rows).map(|(&size, &stride)| if size == 1 { 0 } else { stride });
                (Vec::new(), std::iter::repeat_n(0, whole.len().checked_sub(other.len())?).chain(kept).collect())
            }
            OpKind::VectorTranspose => (Vec::new(), list("permutation")?.iter().map(|&at| rows[at as usize]).collect()),
            OpKind::VectorShapeCast => (Vec::new(), row_major_strides(whole)),
            OpKind::VectorExtract | OpKind::VectorInsert => {
                let position = list("static_position").filter(|position| position.len() <= other.len())?;
                position.iter().zip(other).all(|(at, &size)| (0..size).contains(at)).then_some(())?;
                (position, row_major_strides(whole))
            }
            _ => (list("offsets")?, rows[other.len().checked_sub(whole.len())?..].into()),
        };
        let (first, count) = (offsets.iter().zip(&rows).map(|(at, row)| at * row).sum(), element_count(whole).ok()?);
        let reach = span(first, whole, &strides)?;
        (*reach.start() >= 0 && (*reach.end() as usize) < element_count(other).ok()?).then_some(())?;
        let walk = if inserts { Walk::scatter(whole, &strides) } else { Walk::gather(whole, &strides) };
        let num = ScalarType::stored(module.type_of(result));
        let [from, register] =
            [source, result].map(|it| (RegClass::of(module.type_of(it)), code.registers[it.index()]));
        let into = inserts.then(|| code.registers[module.operands(op)[1].index()]);
        Some(Self { from, to: register, num, shape: to, into, first: first as usize, walk, count })
    }
}

impl<M: Memory> Machine<'_, M> {
    pub(super) fn decode_and_rearrange(&mut self, op: OpId) -> Fallible {
        match (Rearrangement::of(self.code, op), self.module.kind(op)) {
            (Some(rearrangement), _) => self.rearrange(op, &rearrangement),
            (None, OpKind::VectorExtract) => self.vector_extract(op),
            (None, OpKind::VectorInsert) => self.vector_insert(op),
            (None, kind) => Err(unsupported(format!("this form of {}", kind.name()))),
        }
    }

    #[inline(always)]
    pub fn rearrange(&mut self, op: OpId, rearrangement: &Rearrangement) -> Fallible {
        let &Rearrangement { from: (class, from), to: (result_class, to), first, ref walk, count, .. } = rearrangement;
        self.charge_elements(count)?;
        if result_class == RegClass::Scalar {
            self.frame.scalars[to as usize] = self.frame.array(from).data.get(first);
            return Ok(());
        }
        let mut result = self.frame.take_to_overwrite(to, rearrangement.shape, rearrangement.num);
        match (rearrangement.into, class) {
            (None, RegClass::Scalar) => {
                result.data.reset(count);
                result.data.fill(self.frame.scalars[from as usize]);
            }
            (None, _) => result.data.gather(count, &self.frame.array(from).data, first, walk),
            (Some(whole), _) => {
                if self.frame.array(whole).data.len() <= COPIED_LANES {
                    result.data.assign(&self.frame.array(whole).data);
                } else {
                    *result = Arc::unwrap_or_clone(self.array_to_update(op, 1)?);
                }
                match class {
                    RegClass::Scalar => result.data.set(first, self.frame.scalars[from as usize]),
                    _ => result.data.copy(first, &self.frame.array(from).data, 0, walk),
                }
            }
        }
        self.frame.arrays[to as usize] = Some(result.shareable());
        Ok(())
    }
}
