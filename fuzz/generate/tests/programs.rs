//! What the generator promises: valid and defined programs, in which every op that runs can appear.

use loopcheck_generate::{Choices, Generated, Profile, Request, random_bytes};
use loopcheck_interp::{Options, Program, Value, has_semantics};
use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::{Module, OpKind, PrintOptions, Release, parse, print, verify};
use loopcheck_transforms::{Pipeline, Step};

/// The parts of a request that a test may set.
#[derive(Clone, Copy, Default)]
struct Settings<'a> {
    steps: &'a [Step],
    favoured: &'a [OpKind],
    lacking: &'a [OpKind],
    option_values: &'a [i64],
    release: Release,
    legal_only: bool,
}

fn generate(profile: &str, number: u64, settings: Settings) -> (Module, Generated) {
    let Settings { steps, favoured, lacking, option_values, release, legal_only } = settings;
    let (bytes, mut module) = (random_bytes(profile.len() as u64, number), Module::new());
    let choices = &mut Choices::new(&bytes);
    let plain = Request::new(choices, &mut module, "case");
    let request = Request { steps, favoured, lacking, option_values, release, legal_only, ..plain };
    let generated = Profile::named(profile).unwrap().generate(request);
    (module, generated)
}

fn kinds(module: &Module) -> Vec<OpKind> {
    module.find_all(module.root(), |_| true).into_iter().map(|op| module.kind(op)).collect()
}

/// Fails if a program is invalid, is undefined, or leaves poison where the caller sees it.
fn assert_sound((module, generated): &(Module, Generated)) {
    let text = print(module, &PrintOptions::default());
    assert_eq!(verify(module).err().or(parse(&text).err()).map(|error| error.message), None, "{text}");
    for input in &generated.inputs {
        let run = Program::new(module).run(generated.entry, input, &Options { fuel: 20_000_000, ..Options::default() });
        assert_eq!(run.stop, None, "{text}");
        let is_poison = |value: &Value| match value {
            Value::Scalar(scalar) => scalar.is_poison(),
            Value::Array(cells) => cells.iter().any(|cell| cell.is_poison()),
        };
        let mut cells = run.buffers.iter().flatten().flatten();
        assert!(!run.results.iter().any(is_poison) && !cells.any(|cell| cell.is_poison()), "{text}");
    }
}

#[test]
fn every_profile_gives_valid_and_defined_programs() {
    for profile in Profile::all() {
        for number in 0..if profile.family().name == "mixed" { 300 } else { 40 } {
            let option_values: &[i64] = if number % 5 == 0 { &[16] } else { &[] };
            let settings = Settings { option_values, legal_only: number % 7 == 0, ..Settings::default() };
            assert_sound(&generate(profile.name, number, settings));
        }
    }
}

#[test]
fn every_op_that_runs_has_a_rule_that_makes_it() {
    let pipeline = Pipeline::parse("lower-affine").unwrap();
    for kind in OpKind::all().into_iter().filter(|&kind| has_semantics(kind)) {
        let program = |number| {
            let release = if number % 2 == 0 { Release::V22 } else { Release::V19 };
            generate(
                "mixed",
                number,
                Settings { steps: pipeline.passes(), favoured: &[kind], release, ..Settings::default() },
            )
        };
        let mut holding = (0..200).map(program).filter(|(module, _)| kinds(module).contains(&kind));
        for _ in 0..3 {
            assert_sound(&holding.next().unwrap_or_else(|| panic!("hardly any program holds {}", kind.name())));
        }
    }
}

#[test]
fn no_program_holds_an_op_that_the_tool_lacks() {
    let is_kept =
        |kind: &OpKind| ["builtin.", "func.", "arith.", "scf.", "memref."].iter().any(|it| kind.name().starts_with(it));
    let lacking: Vec<OpKind> = OpKind::all().into_iter().filter(|kind| !is_kept(kind)).collect();
    let mut ops = 0;
    for number in 0..300 {
        let program = generate("mixed", number, Settings { lacking: &lacking, ..Settings::default() });
        assert!(kinds(&program.0).iter().all(is_kept), "{}", print(&program.0, &PrintOptions::default()));
        assert_sound(&program);
        ops += kinds(&program.0).len();
    }
    assert!(ops > 300 * 25, "the programs have only {ops} ops in all");
}

#[test]
fn trip_counts_follow_the_options() {
    let upper_bounds = |option_values| -> Vec<i64> {
        let of_program = |number| {
            let (module, _) = generate("affine-bands", number, Settings { option_values, ..Settings::default() });
            let loops =
                module.find_all(module.root(), |_| true).into_iter().filter_map(|op| AffineFor::of(&module, op));
            loops.filter_map(|it| it.upper_bound(&module).map.as_const()).collect::<Vec<_>>()
        };
        (0..200).flat_map(of_program).collect()
    };
    let (plain, following) = (upper_bounds(&[]), upper_bounds(&[64]));
    for bound in [63, 64, 65, 129] {
        assert!(following.contains(&bound) && !plain.contains(&bound), "{bound}");
    }
}

#[test]
fn spent_bytes_give_a_small_program() {
    for profile in Profile::all() {
        let mut module = Module::new();
        let generated = profile.generate(Request::new(&mut Choices::new(&[]), &mut module, "case"));
        assert!(kinds(&module).len() < 100, "{}", profile.name);
        assert_sound(&(module, generated));
    }
}
