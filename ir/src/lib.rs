//! MLIR's IR with its parser, printer and verifier.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
