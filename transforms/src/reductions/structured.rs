//! A linalg op as loops, indexing maps and a payload.
//!
//! The maps of the named ops come from the table in `loopcheck_ir`, which is tested against upstream. Those of
//! `linalg.map`, `reduce`, `broadcast` and `transpose` are derived here, independently of the interpreter.

use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::{AffineExpr, Attr, BlockId, Module, OpId, OpKind, ValueId};

#[derive(Debug)]
pub struct Structured {
    pub op: OpId,
    /// The inputs, then the outputs.
    pub operands: Vec<ValueId>,
    pub inputs: usize,
    /// The subscripts of each operand.
    pub maps: Vec<Vec<AffineExpr>>,
    pub loops: usize,
    pub payload: BlockId,
}

pub fn is_structured(kind: OpKind) -> bool {
    use OpKind::*;
    matches!(kind, LinalgGeneric | LinalgNamed(_) | LinalgMap | LinalgReduce | LinalgTranspose | LinalgBroadcast)
}

/// Whether an op works on vectors and tensors by treating each element as it would a scalar.
pub fn is_elementwise(kind: OpKind) -> bool {
    use OpKind::*;
    matches!(
        kind,
        IntBinary(_)
            | FloatBinary(_)
            | Cast(_)
            | IntUnary(_)
            | FloatUnary(_)
            | FloatClass(_)
            | CmpI
            | CmpF
            | Select
            | MathFma
    )
}

pub fn may_trap(kind: OpKind) -> bool {
    matches!(kind, OpKind::IntBinary(binary) if binary.may_trap())
}

/// The loops that `subscripts` are, if they are distinct loops and nothing else.
pub fn projection(subscripts: &[AffineExpr]) -> Option<Vec<usize>> {
    let plain = |(position, subscript): (usize, &AffineExpr)| match *subscript {
        AffineExpr::Dim(level) if !subscripts[..position].contains(subscript) => Some(level as usize),
        _ => None,
    };
    subscripts.iter().enumerate().map(plain).collect()
}

impl Structured {
    /// `None` for an op that the built-in passes do not take.
    pub fn of(module: &Module, op: OpId) -> Option<Self> {
        use LinalgNamed::{BatchMatmulTransposeA, BatchMatmulTransposeB, BatchMmt4d, Mmt4d};
        match module.kind(op) {
            OpKind::LinalgNamed(Mmt4d | BatchMmt4d | BatchMatmulTransposeA | BatchMatmulTransposeB) => None,
            OpKind::LinalgNamed(named) if named.row().window_rank() > 1 => None,
            _ => Self::of_any(module, op),
        }
    }

    /// `None` for an op whose maps are not known here.
    pub fn of_any(module: &Module, op: OpId) -> Option<Self> {
        let operands = module.operands(op).to_vec();
        let inputs = match module.kind(op) {
            kind if !is_structured(kind) => return None,
            OpKind::LinalgGeneric | OpKind::LinalgNamed(_) => module.segment(op, 0).len(),
            OpKind::LinalgReduce => operands.len() / 2,
            _ => operands.len() - 1,
        };
        let ranks: Vec<usize> = operands.iter().map(|&operand| module.type_of(operand).rank().unwrap_or(0)).collect();
        let maps = match (module.attr(op, "indexing_maps").and_then(Attr::as_array), module.kind(op)) {
            (Some(given), _) => {
                let subscripts =
                    |map: &Attr| map.as_map().filter(|map| map.symbols == 0).map(|map| map.results.to_vec());
                given.iter().map(subscripts).collect::<Option<_>>()?
            }
            (None, OpKind::LinalgNamed(named)) => named_maps(module, op, named, &ranks)?,
            (None, _) => simple_maps(module, op, &ranks)?,
        };
        let mut loops = module.attr(op, "iterator_types").and_then(Attr::as_array).map_or(0, <[Attr]>::len);
        for subscript in maps.iter().flatten() {
            subscript.any(&mut |part| {
                loops = loops.max(if let AffineExpr::Dim(level) = part { *level as usize + 1 } else { 0 });
                false
            });
        }
        let payload = module.entry_block(op, 0)?;
        maps.iter().map(Vec::len).eq(ranks).then_some(Self { op, operands, inputs, maps, loops, payload })
    }

    pub fn outputs(&self) -> std::ops::Range<usize> {
        self.inputs..self.operands.len()
    }
}

fn dimensions(levels: impl IntoIterator<Item = usize>) -> Vec<AffineExpr> {
    levels.into_iter().map(|level| AffineExpr::Dim(level as u32)).collect()
}

/// For `linalg.map`, `reduce`, `broadcast` and `transpose`, whose loops are those of their largest operand.
fn simple_maps(module: &Module, op: OpId, ranks: &[usize]) -> Option<Vec<Vec<AffineExpr>>> {
    let loops = *ranks.iter().max()?;
    if let Some(permutation) = module.attr(op, "permutation").and_then(Attr::to_ints) {
        let mut input = vec![0; loops];
        permutation.iter().enumerate().for_each(|(level, &dimension)| input[dimension as usize] = level);
        return Some(vec![dimensions(input), dimensions(0..loops)]);
    }
    let listed = module.attr(op, "dimensions").and_then(Attr::to_ints).unwrap_or_default();
    let map =
        |&rank: &usize| dimensions((0..loops).filter(|&level| rank == loops || !listed.contains(&(level as i64))));
    Some(ranks.iter().map(map).collect())
}

/// `None` for the ops that the passes do not cover: `mmt4d`, transposed batch products, and convolutions and poolings
/// of more than one dimension.
fn named_maps(module: &Module, op: OpId, named: LinalgNamed, ranks: &[usize]) -> Option<Vec<Vec<AffineExpr>>> {
    let maps = named.row().indexing_maps(module.attrs(op), ranks)?;
    Some(maps.iter().map(|map| map.results.to_vec()).collect())
}
