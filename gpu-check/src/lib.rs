//! Runs MLIR GPU kernels as WGSL through wgpu.
//!
//! Internal to loopcheck and unstable: any item may change in any release.
