//! Tells which dialect an op belongs to.
//!
//! MLIR defines that by the part of the op's name before the first dot, so it also works for unknown ops.

use loopcheck_ir::OpKind;

/// The dialects that some transform treats as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Dialect {
    Affine,
    Gpu,
    Other,
}

impl Dialect {
    pub fn of(kind: OpKind) -> Self {
        match kind.name().split_once('.') {
            Some(("affine", _)) => Self::Affine,
            Some(("gpu", _)) => Self::Gpu,
            _ => Self::Other,
        }
    }
}
