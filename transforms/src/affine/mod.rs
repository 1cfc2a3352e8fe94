//! The transforms of affine loops. Each public module has a `check` function, which returns a [`Plan`](crate::Plan) or
//! a [`Refusal`](crate::Refusal) for one loop or band, and a pass that tries it on each target.

pub mod copy;
pub mod lower;
pub mod normalize;
pub mod parallelize;
mod passes;
pub mod permute;
pub mod pipeline_transfer;
pub mod skew;
mod split;
pub mod strip_mine;
pub mod tile;
pub mod tile_parametric;
pub mod to_gpu;
pub mod unroll;
pub mod unroll_jam;

pub(crate) use passes::PASSES;
