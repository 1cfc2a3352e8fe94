//! Generates reductions in the `linalg`, `vector`, `tosa` and `scf` dialects, and loops over padded tiles of tensors.

mod kinds;
mod linalg;
mod named;
mod parallel;
mod scripts;
mod tiles;
mod tosa;
mod vector;

use self::scripts::Script;
use super::text::Text;
use super::{Family, Profile};

fn any(text: &mut Text) {
    let writers: [fn(&mut Text); 7] = [
        vector::any,
        tosa::reductions,
        linalg::any,
        named::convolutions,
        parallel::reductions,
        tiles::any,
        vector::transfers,
    ];
    text.pick(&writers)(text);
}

/// A profile that writes with a function of [`Text`].
macro_rules! profile {
    ($name:literal, $suits:expr, $write:expr) => {
        Profile::new($name, &$suits, |request| Text::program(request, $write))
    };
    ($name:literal, $script:expr) => {
        profile!($name, [], |text| linalg::scripted(text, $script)).driving($script.op())
    };
}

pub(super) static FAMILY: Family = Family {
    profiles: &[
        profile!("structured", ["tensor", "bufferize", "canonicalize"], any),
        profile!("tosa-reductions", ["tosa-to-linalg", "tosa"], tosa::reductions),
        profile!("linalg", ["linalg"], linalg::any),
        profile!("linalg-convolutions", ["linalg"], named::convolutions).driving(Script::Vectorize.op()),
        profile!("linalg-vectorizing", Script::Vectorize),
        profile!("linalg-tiling", Script::Tile),
        profile!("linalg-forall-tiling", Script::TileForall),
        profile!("linalg-reduction-tiling", Script::TileReduction),
        profile!("linalg-reduction-splitting", Script::SplitReduction),
        profile!("linalg-padding", Script::Pad),
        profile!("vector-reductions", ["vector-", "canonicalize"], vector::any)
            .driving("transform.apply_patterns.vector.lower_multi_reduction"),
        profile!("vector-products", ["reduction-to-contract"], vector::products)
            .driving("transform.apply_patterns.vector.reduction_to_contract"),
        profile!("vector-short-reductions", ["to-spirv", "break-down-reduction"], vector::short_reductions),
        profile!("vector-transfers", ["vector-transfer"], vector::transfers)
            .driving("transform.structured.hoist_redundant_vector_transfers"),
        profile!("parallel-reductions", ["scf-to-openmp"], parallel::reductions),
        profile!("tensor-tiles", ["hoist-padding", "subset-hoisting"], tiles::any)
            .driving("transform.structured.hoist_pad"),
    ],
    passes: &["linalg-vectorize", "vector-reduction", "hoist-padding"],
    routes: &[
        &["tosa-to-linalg", "linalg-vectorize", "vector-reduction-to-scalars"],
        &["linalg-vectorize", "vector-reduction-to-contract"],
        &["tensor-hoist-padding", "linalg-vectorize"],
    ],
};
