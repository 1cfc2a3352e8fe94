//! The generator's promises, and the body of the cargo-fuzz target.

use loopcheck_campaign::Cases;
use loopcheck_interp::{Options, Program};
use loopcheck_ir::{PrintOptions, parse, print};
use loopcheck_oracle::Verdict;
use loopcheck_targets::{Passes, fuzz_passes};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};

#[test]
fn any_bytes_give_a_defined_program_that_the_built_in_passes_keep() {
    let config = Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let agreed = std::cell::Cell::new(0);
    let property = |bytes: Vec<u8>| {
        let verdict = fuzz_passes(Passes::All, &bytes).map_err(TestCaseError::fail)?;
        agreed.set(agreed.get() + u32::from(verdict == Verdict::Agrees));
        Ok(())
    };
    TestRunner::new(config).run(&vec(any::<u8>(), 0..500), property).unwrap();
    assert!(agreed.get() > 750, "only {} cases were changed and judged", agreed.get());
}

#[test]
fn constant_bytes_give_a_defined_program() {
    for byte in 0..=u8::MAX {
        assert_eq!(fuzz_passes(Passes::All, &[byte; 2048]).err(), None, "for byte {byte}");
    }
}

#[test]
fn generated_text_verifies_and_its_main_runs() {
    let text = Cases::new(5, None, Default::default()).unwrap().text(200, true).unwrap();
    let module = parse(&text).unwrap();
    assert_eq!(print(&module, &PrintOptions::default()), text);
    let execution = Program::new(&module).run(module.function("main").unwrap(), &[], &Options::default());
    assert_eq!(execution.stop, None);
    assert!(execution.output.len() > 200);
}
