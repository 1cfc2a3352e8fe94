//! A linalg op as loops, indexing maps and a payload.
//!
//! The interpreter has its own account of the named ops, so that one mistake cannot hide on both sides.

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
    /// `None` for an op whose maps are not known here.
    pub fn of(module: &Module, op: OpId) -> Option<Self> {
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

fn named_maps(module: &Module, op: OpId, named: LinalgNamed, ranks: &[usize]) -> Option<Vec<Vec<AffineExpr>>> {
    use LinalgNamed::*;
    let factor = |name| module.attr(op, name).map_or(Some(1), |list| list.to_ints()?.first().copied());
    let (stride, dilation) = (factor("strides")?, factor("dilations")?);
    let plain = |maps: [&[usize]; 3]| maps.map(|levels| dimensions(levels.iter().copied())).to_vec();
    // The input's subscript at `position` is an output column, and slides with the loop `tap`.
    let sliding = |maps, position: usize, tap: u32| {
        let mut maps = plain(maps);
        maps[0][position] = maps[0][position].clone() * stride + AffineExpr::Dim(tap) * dilation;
        maps
    };
    Some(match named {
        Fill | Copy | Add | Sub | Mul | Div | DivUnsigned | Max | Min | Powf | Select | Abs | Ceil | Floor | Negf
        | Exp | Log | Sqrt | Rsqrt | Square | Tanh | Erf | Round | Reciprocal => {
            ranks.iter().map(|&rank| dimensions(0..rank)).collect()
        }
        Dot => plain([&[0], &[0], &[]]),
        Matvec => plain([&[0, 1], &[1], &[0]]),
        Vecmat => plain([&[1], &[1, 0], &[0]]),
        MatmulTransposeA => plain([&[2, 0], &[2, 1], &[0, 1]]),
        MatmulTransposeB => plain([&[0, 2], &[1, 2], &[0, 1]]),
        BatchMatvec => plain([&[0, 1, 2], &[0, 2], &[0, 1]]),
        BatchVecmat => plain([&[0, 2], &[0, 2, 1], &[0, 1]]),
        Conv1d => sliding([&[0], &[1], &[0]], 0, 1),
        Conv1dNwcWcf => sliding([&[0, 1, 4], &[3, 4, 2], &[0, 1, 2]], 1, 3),
        Conv1dNcwFcw => sliding([&[0, 3, 2], &[1, 3, 4], &[0, 1, 2]], 2, 4),
        DepthwiseConv1dNwcWc => sliding([&[0, 1, 2], &[3, 2], &[0, 1, 2]], 1, 3),
        DepthwiseConv1dNcwCw => sliding([&[0, 2, 1], &[2, 3], &[0, 2, 1]], 2, 3),
        DepthwiseConv1dNwcWcm => sliding([&[0, 1, 2], &[4, 2, 3], &[0, 1, 2, 3]], 1, 4),
        PoolingNwcSum | PoolingNwcMax | PoolingNwcMin => sliding([&[0, 1, 2], &[3], &[0, 1, 2]], 1, 3),
        PoolingNcwSum | PoolingNcwMax => sliding([&[0, 1, 2], &[3], &[0, 1, 2]], 2, 3),
        _ => return None,
    })
}
