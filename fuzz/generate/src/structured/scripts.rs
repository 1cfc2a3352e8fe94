//! Writes transform-dialect scripts that apply upstream's transforms of structured ops.

use super::linalg::Space;
use crate::text::{Text, list};

const HANDLE: &str = "!transform.any_op";

/// A transform of one linalg op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    Vectorize,
    Tile,
    TileForall,
    TileReduction,
    SplitReduction,
    Pad,
}

/// The hoisting op consumes its handle, so the script matches a new one instead of passing `%function`.
pub const HOIST_TRANSFERS: &str = "\
%own = transform.structured.match ops{[\"func.func\"]} in %function : (!transform.any_op) -> !transform.any_op
%new = transform.structured.hoist_redundant_vector_transfers %own : (!transform.any_op) -> !transform.any_op
";

fn find(pattern: &str) -> String {
    format!("%target = transform.structured.match {pattern} in %function : ({HANDLE}) -> {HANDLE}\n")
}

/// The text that applies `op`, which returns `results` handles, to `%target`.
fn apply(op: &str, options: &str, results: usize) -> String {
    format!("%new:{results} = {op} %target {options} : ({HANDLE}) -> ({})\n", list(vec![HANDLE; results]))
}

pub fn patterns(name: &str, options: &str) -> String {
    format!("transform.apply_patterns to %function {{\n  transform.apply_patterns.{name} {options}\n}} : {HANDLE}\n")
}

pub fn vectorize(options: &str) -> String {
    find("interface{LinalgOp}") + &format!("{} %target {options} : {HANDLE}\n", Script::Vectorize.op())
}

pub fn hoist_pad(loops: i64, permutation: &[usize]) -> String {
    let transposition =
        if permutation.is_empty() { String::new() } else { format!(", transpose by [{}]", list(permutation)) };
    find("ops{[\"tensor.pad\"]}")
        + &apply("transform.structured.hoist_pad", &format!("by {loops} loops{transposition}"), 1)
}

impl Script {
    pub const fn op(self) -> &'static str {
        match self {
            Self::Vectorize => "transform.structured.vectorize",
            Self::Tile => "transform.structured.tile_using_for",
            Self::TileForall => "transform.structured.tile_using_forall",
            Self::TileReduction => "transform.structured.tile_reduction_using_for",
            Self::SplitReduction => "transform.structured.split_reduction",
            Self::Pad => "transform.structured.pad_tiling_interface",
        }
    }

    /// Whether the op must reduce into a single output.
    pub fn needs_reduction(self) -> bool {
        matches!(self, Self::TileReduction | Self::SplitReduction)
    }

    /// The script, with options that meet the transform's preconditions on `space`.
    pub fn write(self, text: &mut Text, space: &Space) -> String {
        let sizes = |text: &mut Text, applies: fn(bool) -> bool| -> Vec<i64> {
            space
                .is_reduced
                .iter()
                .map(|&is_reduced| if applies(is_reduced) { text.between(1, 4) } else { 0 })
                .collect()
        };
        let (options, results) = match self {
            Self::Vectorize => {
                let lanes = list(space.ranges.iter().map(|range| range.largest() + text.pick(&[0, 0, 1, 2])));
                let has_sizes = space.ranges.iter().any(|range| range.as_static().is_none()) || text.chance(50);
                return vectorize(&if has_sizes { format!("vector_sizes [{lanes}]") } else { String::new() });
            }
            Self::Tile => (format!("tile_sizes [{}]", list(sizes(text, |_| true))), 1 + space.ranges.len()),
            // Only parallel dimensions can be tiled to an `scf.forall`. This op has none, so the script does nothing.
            Self::TileForall if !space.is_reduced.contains(&false) => {
                return find("interface{LinalgOp}");
            }
            Self::TileForall => {
                let keyword = text.pick(&["tile_sizes", "num_threads"]);
                (format!("{keyword} [{}]", list(sizes(text, |is_reduced| !is_reduced))), 2)
            }
            Self::TileReduction => (format!("by tile_sizes = [{}]", list(sizes(text, |is_reduced| is_reduced))), 4),
            Self::SplitReduction => {
                let (factor, order) = (text.between(2, 3), text.pick(&["", ", inner_parallel"]));
                (format!("{{split_factor = {factor}, insert_split_dimension = 0{order}}}"), 4)
            }
            Self::Pad => (format!("to padding_sizes [{}] pad_to_multiple_of", list(sizes(text, |_| true))), 2),
        };
        find("interface{LinalgOp}") + &apply(self.op(), &options, results)
    }
}
