//! The MLIR releases whose text loopcheck reads and prints.

/// A release of MLIR, where its text differs from another's.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Release {
    V19,
    #[default]
    V22,
    /// Any release after 22. Its custom forms still change, so most ops with attributes are printed in generic form.
    Later,
}
