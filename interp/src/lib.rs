//! The semantics of MLIR programs: the reference interpreter and the rayon backend.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
