//! Decodes the ops that move a vector to or from a box of a memref or tensor.

use loopcheck_ir::{AffineExpr, Attr, Module, OpId, OpKind, ValueId};
use smallvec::SmallVec;

use crate::scalar::ScalarType;

/// A vector load, store or transfer whose array holds scalars.
#[derive(Debug)]
pub(crate) struct Lanes {
    pub is_store: bool,
    pub vector: ValueId,
    pub array: ValueId,
    /// The subscripts of the first lane. An affine op has a map instead.
    pub start: Option<SmallVec<[ValueId; 4]>>,
    /// For each dimension of the vector, that of the array which it runs along, or `None` for a broadcast.
    pub along: SmallVec<[Option<usize>; 4]>,
    /// For each dimension of the vector, whether lanes past the end of the array are skipped.
    pub may_leave: SmallVec<[bool; 4]>,
    pub mask: Option<ValueId>,
    /// The scalar or the vector that a load takes for the lanes that it skips.
    pub padding: Option<ValueId>,
}

impl Lanes {
    pub fn of(module: &Module, op: OpId) -> Option<Self> {
        use OpKind::*;
        let (kind, operands) = (module.kind(op), module.operands(op));
        let (is_store, vector, array) = match kind {
            VectorLoad | AffineVectorLoad | VectorMaskedLoad | VectorTransferRead => (false, module.result(op), 0),
            VectorStore | AffineVectorStore | VectorTransferWrite => (true, operands[0], 1),
            VectorMaskedStore => (true, *operands.last()?, 0),
            _ => return None,
        };
        let (ty, vector_type) = (module.type_of(operands[array]), module.type_of(vector));
        let (rank, vector_rank) = (ty.rank()?, vector_type.rank()?);
        ScalarType::of(ty.element()).filter(|_| ty.element() == vector_type.element())?;
        module.attr(op, "alignment").is_none().then_some(())?;
        let is_affine = matches!(kind, AffineVectorLoad | AffineVectorStore);
        let mut lanes = Self {
            is_store,
            vector,
            array: operands[array],
            start: (!is_affine).then(|| SmallVec::from_slice(&operands[array + 1..][..rank])),
            along: SmallVec::new(),
            may_leave: SmallVec::from_elem(false, vector_rank),
            mask: None,
            padding: None,
        };
        let outer_mask = module.parent_op(op).filter(|&owner| module.kind(owner) == VectorMask);
        if matches!(kind, VectorTransferRead | VectorTransferWrite) {
            let dimension = |expr: &AffineExpr| if let AffineExpr::Dim(at) = *expr { Some(at as usize) } else { None };
            lanes.along = module.attr(op, "permutation_map")?.as_map()?.results.iter().map(dimension).collect();
            let declared = module.attr(op, "in_bounds").and_then(Attr::as_array).unwrap_or(&[]);
            for (at, may_leave) in lanes.may_leave.iter_mut().enumerate() {
                *may_leave = declared.get(at).and_then(Attr::as_int).is_none_or(|set| set == 0);
            }
            lanes.mask = match (module.segment(op, 3).first(), outer_mask) {
                (Some(_), Some(_)) => return None,
                (own, outer) => own.or(outer.map(|owner| &module.operands(owner)[0])).copied(),
            };
            lanes.padding = (!is_store).then(|| module.segment(op, 2)[0]);
        } else {
            lanes.along = (rank.checked_sub(vector_rank).filter(|_| outer_mask.is_none())?..rank).map(Some).collect();
            if matches!(kind, VectorMaskedLoad | VectorMaskedStore) {
                lanes.mask = Some(operands[operands.len().checked_sub(2).filter(|_| rank > 0)?]);
                lanes.padding = operands.last().copied().filter(|_| !is_store);
            }
        }
        let is_repeated = |at: usize| lanes.along[at].is_some() && lanes.along[..at].contains(&lanes.along[at]);
        (lanes.along.len() == vector_rank && !(0..vector_rank).any(is_repeated)).then_some(lanes)
    }
}
