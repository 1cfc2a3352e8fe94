//! The program generator and fuzzing campaigns.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
