//! Dependence analysis and sound loop transforms.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
