//! A transform that is wrong on purpose, and loopcheck finding that out: `cargo run --example wrong_transform`.

use loopcheck::unstable::ir::dialect::affine::AffineAccess;
use loopcheck::unstable::ir::{self, OpId, OpKind};
use loopcheck::unstable::ir_of;
use loopcheck::{Error, Module, Transform};

/// Replaces a load by an earlier one of the same cell in the same block.
struct ReuseLoads {
    /// Without this it overlooks that the cell may have been written in between.
    minds_stores: bool,
}

fn is_same_load(module: &ir::Module, first: OpId, second: OpId) -> bool {
    let map = |op| AffineAccess(op).subscripts(module).map;
    module.kind(first) == OpKind::AffineLoad
        && module.operands(first) == module.operands(second)
        && map(first) == map(second)
}

impl Transform for ReuseLoads {
    fn apply(&self, module: &mut Module) {
        let module = ir_of(module);
        for load in module.find_all(module.root(), |op| module.kind(op) == OpKind::AffineLoad) {
            let is_harmless = |&op: &OpId| matches!(module.kind(op).effects(), ir::Effects::None | ir::Effects::Read);
            let before = std::iter::successors(module.previous_op(load), |&op| module.previous_op(op));
            let twin = before
                .take_while(|op| !self.minds_stores || is_harmless(op))
                .find(|&op| is_same_load(module, op, load));
            if let Some(twin) = twin {
                module.replace_op(load, &[module.result(twin)]);
            }
        }
    }
}

fn main() -> Result<(), Error> {
    println!("Minding stores: {:?}\n", loopcheck::fuzz(&ReuseLoads { minds_stores: true }, 0..2000)?);
    match loopcheck::fuzz(&ReuseLoads { minds_stores: false }, 0..2000) {
        Err(Error::Failure(failure)) => println!("Overlooking them: {}\n{}", failure.verdict(), failure.source()),
        other => println!("Overlooking them: {:?}", other?),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn minding_stores_is_right(number in 0..u64::MAX) {
            loopcheck::fuzz(&ReuseLoads { minds_stores: true }, number..number + 1)?;
        }
    }

    #[test]
    fn overlooking_stores_is_caught_and_reduced() {
        let (right, wrong) = (ReuseLoads { minds_stores: true }, ReuseLoads { minds_stores: false });
        let summary = loopcheck::fuzz(&right, 0..500).unwrap();
        assert!(summary.cases == 500 && summary.agreed > 10 && summary.inconclusive == 0, "{summary:?}");

        let Err(Error::Failure(failure)) = loopcheck::fuzz(&wrong, 0..2000) else { panic!("it was not caught") };
        let loads = |text: &str| text.matches("affine.load").count();
        assert_eq!(
            (failure.verdict(), loads(failure.source()), failure.target().map(loads)),
            ("wrong-result", 2, Some(1))
        );

        let module = failure.to_string().parse().unwrap();
        assert!(matches!(loopcheck::check(&wrong, &module), Err(Error::Failure(_))));
        assert_eq!(loopcheck::check(&right, &module).unwrap().cases, 1);
    }

    #[test]
    fn a_transform_that_returns_an_error_gets_no_judgement() {
        struct Declines;
        impl loopcheck::TryTransform for Declines {
            fn try_apply(&self, _: &mut Module) -> Result<(), Box<dyn std::error::Error>> {
                Err("this module is not for me".into())
            }
        }
        let summary = loopcheck::fuzz(&Declines, 0..5).unwrap();
        assert_eq!([summary.cases, summary.agreed, summary.inconclusive, summary.rejected], [5, 0, 5, 5]);
    }

    #[test]
    fn a_panic_is_a_failure_and_bad_input_is_not() {
        struct Panics(&'static str);
        impl Transform for Panics {
            fn apply(&self, _: &mut Module) {
                panic!("planted");
            }

            fn profiles(&self) -> Vec<String> {
                vec![self.0.into()]
            }
        }
        assert!(matches!(loopcheck::fuzz(&Panics("scf"), 0..1), Err(Error::Failure(it)) if it.verdict() == "crash"));
        assert!(matches!(loopcheck::fuzz(&Panics("nothing"), 0..1), Err(Error::Input(it)) if it.contains("`nothing`")));
        assert!(matches!("func.func".parse::<Module>(), Err(Error::Input(it)) if it.contains("input:1:")));
    }
}
