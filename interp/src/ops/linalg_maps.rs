//! Decodes a structured `linalg` op into indexing maps, iterators and a payload.
//!
//! The maps come from its `indexing_maps` attribute, from the table of named ops, or from its operands' ranks and its
//! `dimensions` or `permutation`.

use loopcheck_ir::{AffineExpr, AffineMap, Attr, BlockId, Module, OpId, OpKind};

use super::linalg_races::is_indexed_by;
use crate::access::lane_shape;

pub(crate) struct Structured<'m> {
    /// One for each operand.
    pub maps: Vec<AffineMap>,
    pub payload: BlockId,
    /// The number of operands before the outputs.
    pub inputs: usize,
    iterators: Option<&'m [Attr]>,
}

impl<'m> Structured<'m> {
    /// Returns `None` for a form that is not supported.
    pub fn of(module: &'m Module, op: OpId) -> Option<Self> {
        let (kind, values) = (module.kind(op), module.operands(op));
        let maps = indexing_maps(module, op).filter(|maps| maps.len() == values.len() && !maps.is_empty())?;
        let inputs = match kind {
            OpKind::LinalgReduce => values.len() / 2,
            OpKind::LinalgMap | OpKind::LinalgTranspose | OpKind::LinalgBroadcast => values.len() - 1,
            _ => module.segment(op, 0).len(),
        };
        let is_well_formed = maps.iter().all(|map| map.symbols == 0 && map.dims == maps[0].dims)
            && values.iter().all(|&value| lane_shape(module.type_of(value)).is_empty());
        let iterators =
            module.attr(op, "iterator_types").and_then(Attr::as_array).filter(|_| kind == OpKind::LinalgGeneric);
        is_well_formed.then_some(Self { maps, payload: module.entry_block(op, 0)?, inputs, iterators })
    }

    /// In a named op, a loop is parallel if it indexes an output.
    pub fn is_parallel(&self, position: usize) -> bool {
        match self.iterators {
            Some(iterators) => iterators[position].as_keyword() == Some("parallel"),
            None => self.maps[self.inputs..].iter().any(|map| is_indexed_by(map, position)),
        }
    }

    /// The positions of the operands that are read. One whose block argument is unused is not.
    pub fn read(&self, module: &Module) -> impl Iterator<Item = usize> {
        let arguments = module.arguments(self.payload).iter().take(self.maps.len()).enumerate();
        arguments.filter(|&(_, &argument)| module.is_used(argument)).map(|(position, _)| position)
    }

    pub fn accesses_per_point(&self, module: &Module) -> usize {
        self.read(module).count() + self.maps.len() - self.inputs
    }
}

/// Returns one map for each operand, or `None` if the op's attributes are malformed.
fn indexing_maps(module: &Module, op: OpId) -> Option<Vec<AffineMap>> {
    if let Some(maps) = module.attr(op, "indexing_maps") {
        return maps.as_array()?.iter().map(|map| map.as_map().cloned()).collect();
    }
    if let OpKind::LinalgNamed(named) = module.kind(op)
        && !named.row().is_elementwise()
    {
        return named.row().indexing_maps(module.attrs(op), &[]);
    }
    let ranks: Vec<u32> =
        module.operands(op).iter().map(|&operand| module.type_of(operand).rank().unwrap_or(0) as u32).collect();
    let loops = *ranks.iter().max()?;
    let list = |name| module.attr(op, name).and_then(Attr::to_ints);
    let map_of = |dimensions: &mut dyn Iterator<Item = u32>| AffineMap::new(loops, 0, dimensions.map(AffineExpr::Dim));
    if module.kind(op) == OpKind::LinalgTranspose {
        let permutation = list("permutation")?;
        let inverse = (0..loops)
            .map(|dimension| permutation.iter().position(|&from| from == dimension.into()).map(|at| at as u32));
        return Some(vec![map_of(&mut inverse.collect::<Option<Vec<_>>>()?.into_iter()), AffineMap::identity(loops)]);
    }
    // The outputs of a reduction and the input of a broadcast omit the loops in `dimensions`. A scalar operand omits
    // all loops.
    let missing = list("dimensions").unwrap_or_default();
    let map = |rank| match rank {
        0 => map_of(&mut (0..0)),
        _ if rank == loops => AffineMap::identity(loops),
        _ => map_of(&mut (0..loops).filter(|&dimension| !missing.contains(&dimension.into()))),
    };
    Some(ranks.into_iter().map(map).collect())
}
