//! Judges whether a transformed program refines its source.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
