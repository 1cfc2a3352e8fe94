//! The transforms of affine loops. Each module has a `check` function, which gives a [`Plan`](crate::Plan) for
//! one loop or band or a [`Refusal`](crate::Refusal), and the pass that tries it on each of its targets.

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
