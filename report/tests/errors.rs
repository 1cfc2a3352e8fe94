//! The words for errors that users meet most.

use loopcheck_api::transforms::Pipeline;
use loopcheck_report::Describe;

#[test]
fn a_bad_pipeline_is_refused_with_its_reason() {
    for (text, reason) in [
        ("affine-loop-tiles", "unknown pass `affine-loop-tiles`"),
        ("affine-loop-tile{size=2}", "it takes `tile-size`, `tile-sizes`, `separate`, `force`"),
        ("lower-affine{force}", "it takes none"),
        ("affine-loop-tile{tile-sizes=0}", "expected comma-separated integers of at least 1"),
        ("affine-loop-permute{permutation-map=0,0}", "expected a permutation"),
        ("affine-loop-tile{separate=maybe}", "expected `true` or `false`"),
        ("affine-loop-tile{tile-size=2", "expected an option or `}` at column 29"),
        ("func.func(lower-affine", "expected `)`"),
        ("lower-affine,", "expected the name of a pass"),
    ] {
        let error = Pipeline::parse(text).unwrap_err().describe();
        assert!(error.contains(reason), "{text}: {error}");
    }
}
