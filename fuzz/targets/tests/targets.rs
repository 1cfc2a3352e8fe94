//! The bodies of the cargo-fuzz targets, on their seeds.

use std::fs;
use std::path::Path;

use loopcheck_oracle::{Backend, Verdict};
use loopcheck_targets::{Passes, expect_no_failure, fuzz_backends, fuzz_parser, fuzz_passes, fuzz_printer};

fn seeds(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../seeds").join(target);
    let seeds: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
    assert!(seeds.len() >= 4, "{target}");
    seeds
}

fn assert_most_agree(target: &str, fuzz: impl Fn(&[u8]) -> Result<Verdict, String>) {
    let verdicts: Vec<_> = seeds(target).iter().map(|seed| fuzz(seed).unwrap_or_else(|it| panic!("{it}"))).collect();
    assert!(
        2 * verdicts.iter().filter(|&&it| it == Verdict::Agrees).count() > verdicts.len(),
        "{target}: {verdicts:?}"
    );
}

#[test]
fn the_seeds_make_passes_fire_and_none_fails() {
    for (target, passes) in [("affine", Passes::Affine), ("gpu", Passes::Gpu), ("reductions", Passes::Reductions)] {
        assert_most_agree(target, |bytes| fuzz_passes(passes, bytes));
    }
}

#[test]
fn the_backends_agree() {
    match Backend::Gpu.open() {
        Ok(_) => assert_most_agree("gpu", fuzz_backends),
        Err(missing) => {
            let missing = loopcheck_report::Describe::describe(&missing);
            assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{missing}");
            // Past the test harness, which hides what a passing test prints.
            let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {missing}\n").as_bytes());
        }
    }
}

#[test]
fn generated_programs_survive_printing() {
    for seed in seeds("printer") {
        (0..=u8::MAX)
            .step_by(3)
            .for_each(|profile| assert_eq!(fuzz_printer(&[&[profile], &seed[1..]].concat()), Ok(())));
    }
}

#[test]
fn the_parser_reads_its_seeds_and_survives_their_beginnings() {
    for seed in seeds("parser") {
        assert_eq!(fuzz_parser(&seed), Ok(true));
        (0..seed.len()).step_by(7).for_each(|length| assert_eq!(fuzz_parser(&seed[..length]).err(), None));
    }
}

#[test]
fn a_failure_is_stored_before_the_target_dies() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    assert!(std::panic::catch_unwind(|| expect_no_failure::<()>(Err("module {}".into()), path)).is_err());
    let stored = fs::read_dir(path).unwrap().next().unwrap().unwrap().path();
    assert_eq!(
        (stored.extension().unwrap(), fs::read_to_string(&stored).unwrap().as_str()),
        ("mlir".as_ref(), "module {}")
    );
}
