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
    ($name:literal, script $script:expr) => {
        profile!($name, |text| linalg::scripted(text, $script)).driving($script.op())
    };
    ($name:literal, $write:expr) => {
        Profile::new($name, |request| Text::program(request, $write))
    };
}

pub(super) static FAMILY: Family = Family {
    name: "structured",
    profiles: &[
        profile!("structured", any),
        profile!("tosa-reductions", tosa::reductions),
        profile!("linalg", linalg::any),
        profile!("linalg-convolutions", named::convolutions).driving(Script::Vectorize.op()),
        profile!("linalg-vectorizing", script Script::Vectorize),
        profile!("linalg-tiling", script Script::Tile),
        profile!("linalg-forall-tiling", script Script::TileForall),
        profile!("linalg-reduction-tiling", script Script::TileReduction),
        profile!("linalg-reduction-splitting", script Script::SplitReduction),
        profile!("linalg-padding", script Script::Pad),
        profile!("vector-reductions", vector::any).driving("transform.apply_patterns.vector.lower_multi_reduction"),
        profile!("vector-products", vector::products).driving("transform.apply_patterns.vector.reduction_to_contract"),
        profile!("vector-short-reductions", vector::short_reductions),
        profile!("vector-transfers", vector::transfers)
            .driving("transform.structured.hoist_redundant_vector_transfers"),
        profile!("parallel-reductions", parallel::reductions),
        profile!("tensor-tiles", tiles::any).driving("transform.structured.hoist_pad"),
    ],
};
