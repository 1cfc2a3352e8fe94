//! What the profiles promise: defined programs, on which their passes fire, and go wrong if forced.

use std::collections::HashSet;

use loopcheck_campaign::catalogue;
use loopcheck_generate::{Choices, Profile, Request, random_bytes};
use loopcheck_ir::Module;
use loopcheck_oracle::{Class, Inputs, Judgement, Oracle, Side, Verdict, transform_in_process};
use loopcheck_transforms::{Pipeline, registry};

/// Judges a pipeline on one program of each profile in turn, as `profile` draws them.
fn judgements(
    pipeline: Pipeline,
    legal_only: bool,
    profile: impl Fn(&mut Choices) -> &'static Profile,
) -> impl Iterator<Item = Judgement> {
    let oracle = Oracle::default();
    (0..).map(move |number| {
        let (bytes, mut module) = (random_bytes(number, 0), Module::new());
        let choices = &mut Choices::new(&bytes);
        let profile = profile(choices);
        let request = Request { steps: pipeline.passes(), legal_only, ..Request::new(choices, &mut module, "case") };
        let case = profile.generate(request);
        let target = transform_in_process(&module, |module| drop(pipeline.run(module))).unwrap();
        oracle.judge(&Side::new(&module), &Side::new(&target), case.entry, Inputs::Given(&case.inputs, Some(number)))
    })
}

fn from_catalogue(pass: &str, options: &str, legal_only: bool) -> impl Iterator<Item = Judgement> {
    let mix = &catalogue::built_in().find(|entry| entry.name == pass).unwrap().mix;
    judgements(format!("{pass}{{{options}}}").parse().unwrap(), legal_only, move |choices| {
        mix.draw(choices, legal_only)
    })
}

fn is_finding(judgement: &Judgement) -> bool {
    judgement.verdict().class_under(false) == Class::Finding
}

fn is_clean(judgement: &Judgement) -> bool {
    judgement.verdict().class_under(false) == Class::Clean
}

#[test]
fn every_profile_has_its_own_name_and_gives_defined_programs() {
    assert_eq!(Profile::all().map(|profile| profile.name).collect::<HashSet<_>>().len(), Profile::all().count());
    for profile in Profile::all() {
        for judgement in judgements(Pipeline::default(), false, |_| profile).take(40) {
            assert_eq!(judgement.verdict(), Verdict::Unchanged, "{}: {:?}", profile.name, judgement.outcome);
            // A source that cannot be run is `unchanged` too, so only the count shows that every input ran to its end.
            assert!(
                judgement.inputs_tried > 0 && judgement.inputs_defined == judgement.inputs_tried,
                "{}",
                profile.name
            );
        }
    }
}

#[test]
fn each_pass_fires_on_half_of_its_cases() {
    const CASES: usize = 1200;
    for pass in registry() {
        let (mut fired, mut unjudged) = (0, 0);
        for judgement in from_catalogue(pass.name, "", false).take(CASES) {
            assert!(!is_finding(&judgement), "{}: {:?}", pass.name, judgement.outcome);
            fired += usize::from(judgement.changed && is_clean(&judgement));
            unjudged += usize::from(!is_clean(&judgement));
        }
        assert_eq!(unjudged, 0, "{} left cases without a judgement", pass.name);
        assert!(fired >= CASES / 2, "{} fired on {fired} of {CASES} cases", pass.name);
    }
}

#[test]
fn each_legality_check_is_missed_when_it_is_skipped() {
    for pass in registry().iter().filter(|pass| pass.checks_legality) {
        assert!(
            from_catalogue(pass.name, "force", false).take(5000).any(|judgement| is_finding(&judgement)),
            "{}",
            pass.name
        );
    }
}

#[test]
fn legal_input_needs_no_check() {
    for pass in
        ["affine-loop-tile-parametric", "affine-loop-permute", "affine-loop-unroll-jam", "convert-affine-for-to-gpu"]
    {
        let judgements: Vec<_> = from_catalogue(pass, "force", true).take(200).collect();
        assert!(judgements.iter().all(is_clean), "{pass}");
        assert!(judgements.iter().filter(|judgement| judgement.changed).count() >= 100, "{pass}");
    }
}
