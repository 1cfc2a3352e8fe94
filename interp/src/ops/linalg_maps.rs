//! The indexing maps of the linalg ops that do not carry them.

use loopcheck_ir::dialect::linalg::LinalgNamed;
use loopcheck_ir::{AffineExpr, AffineMap, Attr, Module, OpId, OpKind};

/// The loops, outermost first, then the subscripts of each operand, one letter each. The letters `d`, `h`
/// and `w` run over the output and `r`, `p` and `q` over the window; `D`, `H` and `W` are the input
/// positions that each pair reaches. `None` stands for an elementwise op.
fn signature(op: LinalgNamed) -> Option<&'static str> {
    use LinalgNamed::*;
    Some(match op {
        Fill | Copy | Add | Sub | Mul | Div | DivUnsigned | Max | Min | Powf | Select | Abs | Ceil | Floor | Negf
        | Exp | Log | Sqrt | Rsqrt | Square | Tanh | Erf | Round | Reciprocal => return None,
        Dot => "k k k ",
        Matvec => "mk mk k m",
        Vecmat => "nk k kn n",
        Matmul => "mnk mk kn mn",
        MatmulTransposeA => "mnk km kn mn",
        MatmulTransposeB => "mnk mk nk mn",
        BatchMatmul => "bmnk bmk bkn bmn",
        BatchMatmulTransposeA => "bmnk bkm bkn bmn",
        BatchMatmulTransposeB => "bmnk bmk bnk bmn",
        BatchReduceMatmul => "bmnk bmk bkn mn",
        BatchMatvec => "bmk bmk bk bm",
        BatchVecmat => "bnk bk bkn bn",
        Mmt4d => "mnkxyz mkxz nkyz mnxy",
        Conv1d => "wq W q w",
        Conv2d => "hwpq HW pq hw",
        Conv3d => "dhwrpq DHW rpq dhw",
        Conv1dNwcWcf => "nwfqc nWc qcf nwf",
        Conv1dNcwFcw => "nfwcq ncW fcq nfw",
        Conv2dNhwcHwcf => "nhwfpqc nHWc pqcf nhwf",
        Conv2dNhwcFhwc => "nhwfpqc nHWc fpqc nhwf",
        Conv2dNchwFchw => "nfhwcpq ncHW fcpq nfhw",
        DepthwiseConv1dNwcWc => "nwcq nWc qc nwc",
        DepthwiseConv1dNcwCw => "nwcq ncW cq ncw",
        DepthwiseConv1dNwcWcm => "nwcmq nWc qcm nwcm",
        DepthwiseConv2dNhwcHwc => "nhwcpq nHWc pqc nhwc",
        PoolingNwcSum | PoolingNwcMax | PoolingNwcMin => "nwcq nWc q nwc",
        PoolingNcwSum | PoolingNcwMax => "ncwq ncW q ncw",
        PoolingNhwcSum | PoolingNhwcMax | PoolingNhwcMin => "nhwcpq nHWc pq nhwc",
        PoolingNchwSum | PoolingNchwMax => "nchwpq ncHW pq nchw",
    })
}

fn from_signature(module: &Module, op: OpId, signature: &str) -> Option<Vec<AffineMap>> {
    let (loops, operands) = signature.split_once(' ')?;
    let dimension = |letter| loops.find(letter).map(|at| AffineExpr::Dim(at as u32));
    let map = |subscripts: &str| {
        let mut spatial = 0;
        let subscript = |letter: char| {
            let Some(window) = [('D', 'r'), ('H', 'p'), ('W', 'q')].into_iter().find(|pair| pair.0 == letter) else {
                return dimension(letter);
            };
            let factor = |name| module.attr(op, name).map_or(Some(1), |list| list.to_ints()?.get(spatial).copied());
            let (stride, dilation) = (factor("strides")?, factor("dilations")?);
            spatial += 1;
            Some(dimension(letter.to_ascii_lowercase())? * stride + dimension(window.1)? * dilation)
        };
        Some(AffineMap::new(loops.len() as u32, 0, subscripts.chars().map(subscript).collect::<Option<Vec<_>>>()?))
    };
    operands.split(' ').map(map).collect()
}

/// One map per operand. `None` if the op's attributes make no sense.
pub(super) fn indexing_maps(module: &Module, op: OpId) -> Option<Vec<AffineMap>> {
    if let Some(maps) = module.attr(op, "indexing_maps") {
        return maps.as_array()?.iter().map(|map| map.as_map().cloned()).collect();
    }
    if let OpKind::LinalgNamed(named) = module.kind(op)
        && let Some(signature) = signature(named)
    {
        return from_signature(module, op, signature);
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
    // A reduction's outputs and a broadcast's input lack `dimensions`. An elementwise op's scalars lack all.
    let missing = list("dimensions").unwrap_or_default();
    let map = |rank| match rank {
        0 => map_of(&mut (0..0)),
        _ if rank == loops => AffineMap::identity(loops),
        _ => map_of(&mut (0..loops).filter(|&dimension| !missing.contains(&dimension.into()))),
    };
    Some(ranks.into_iter().map(map).collect())
}
