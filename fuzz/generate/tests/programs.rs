//! What the generator promises: valid and defined programs, in which every op that runs appears.

use std::collections::BTreeSet;

use loopcheck_generate::{Choices, Generated, Profile, Request, random_bytes};
use loopcheck_interp::{Options, Program, Value, has_semantics};
use loopcheck_ir::program::program_ops;
use loopcheck_ir::{Module, OpKind, PrintOptions, Release, parse, print, verify};
use loopcheck_transforms::Pipeline;

fn generate(
    profile: &str,
    number: u64,
    change: impl for<'r, 'b> Fn(Request<'r, 'b>) -> Generated,
) -> (Module, Generated) {
    let (bytes, mut module) = (random_bytes(profile.len() as u64, number), Module::new());
    let generated = change(Request::new(&mut Choices::new(&bytes), &mut module, "case"));
    (module, generated)
}

/// Says why a program is invalid, undefined, or leaves poison where the caller sees it.
fn fault(module: &Module, generated: &Generated) -> Option<String> {
    if let Err(error) = verify(module) {
        return Some(error.message);
    }
    if let Err(error) = parse(&print(module, &PrintOptions::default())) {
        return Some(error.message);
    }
    generated.inputs.iter().find_map(|input| {
        let run = Program::new(module).run(generated.entry, input, &Options { fuel: 20_000_000, ..Options::default() });
        let is_poison = |value: &Value| match value {
            Value::Scalar(scalar) => scalar.is_poison(),
            Value::Array(cells) => cells.iter().any(|cell| cell.is_poison()),
        };
        let has_poison =
            run.results.iter().any(is_poison) || run.buffers.iter().flatten().flatten().any(|it| it.is_poison());
        run.stop.map(|stop| format!("{stop:?}")).or(has_poison.then(|| "an output is poison".into()))
    })
}

#[test]
fn explore() {
    let count: u64 = std::env::var("N").map_or(100, |it| it.parse().unwrap());
    let only = std::env::var("P").unwrap_or_default();
    let mut faults = std::collections::BTreeMap::<String, (usize, String)>::new();
    for profile in Profile::all().filter(|it| it.name.starts_with(&only)) {
        for number in 0..count * if profile.family().name == "mixed" { 6 } else { 1 } {
            let made = std::panic::catch_unwind(|| {
                let (module, generated) = generate(profile.name, number, |request| {
                    profile.generate(Request {
                        legal_only: number % 7 == 0,
                        option_values: if number % 5 == 0 { &[16] } else { &[] },
                        ..request
                    })
                });
                fault(&module, &generated).map(|fault| (fault, print(&module, &PrintOptions::default())))
            });
            if let Some((fault, text)) = made.unwrap_or(Some(("panic".into(), String::new()))) {
                let kind = fault.split("kind: ").nth(1).unwrap_or("").split(',').next().unwrap().to_owned();
                let key: String = fault.chars().filter(|it| !it.is_ascii_digit()).take(44).collect::<String>() + &kind;
                let entry = faults.entry(key).or_default();
                entry.0 += 1;
                let text = format!("// {} {number} {fault}\n{text}", profile.name);
                if entry.1.is_empty() || text.len() < entry.1.len() {
                    entry.1 = text;
                }
            }
        }
    }
    for (at, (_, (count, text))) in faults.iter().enumerate() {
        println!("{at}: {count}x {}", text.lines().next().unwrap().chars().take(330).collect::<String>());
        std::fs::write(format!("/tmp/f/{at}.mlir"), text).unwrap();
    }
}

#[test]
fn dump() {
    let count: u64 = std::env::var("N").map_or(100, |it| it.parse().unwrap());
    for (release, file) in [(Release::V22, "/tmp/d22.mlir"), (Release::V19, "/tmp/d19.mlir")] {
        let mut all = String::new();
        let lacking: Vec<OpKind> = if release == Release::V19 {
            "math.clampf math.isnan math.isinf math.isfinite math.isnormal math.erfc vector.to_elements affine.linearize_index memref.distinct_objects ub.unreachable".split(' ').map(OpKind::from_name).collect()
        } else {
            vec![]
        };
        for profile in Profile::all() {
            for number in 0..count * if profile.family().name == "mixed" { 10 } else { 1 } {
                let (module, _) = generate(profile.name, number, |request| {
                    let r = Request { release, ..request };
                    profile.generate(Request { lacking: Vec::leak(lacking.clone()), ..r })
                });
                all += &print(&module, &PrintOptions { release, ..PrintOptions::default() });
                all += "\n// -----\n";
            }
        }
        std::fs::write(file, all).unwrap();
    }
}
