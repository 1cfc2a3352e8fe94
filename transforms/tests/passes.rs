//! Tests the pipeline syntax, and checks that the tables in `docs/passes.md` match the registry.

use loopcheck_transforms::{OptionKind, Pipeline, registry};

#[test]
fn a_pipeline_prints_as_it_parses() {
    let plain = "affine-loop-tile{tile-sizes=2,3 separate force},lower-affine";
    for text in [
        plain,
        "builtin.module(func.func(affine-loop-tile{ tile-sizes={2, 3} separate=true force=1 }), lower-affine)",
        "affine-loop-tile{tile-sizes='2,3' separate force} , lower-affine{}",
    ] {
        assert_eq!(Pipeline::parse(text).unwrap().to_string(), plain);
    }
}

#[test]
fn the_manual_lists_every_pass_and_option() {
    let manual = include_str!("../../docs/passes.md");
    let table = |heading: &str| -> Vec<&str> {
        let lines = manual.lines().skip_while(|line| *line != heading).skip_while(|line| !line.starts_with('|'));
        lines.take_while(|line| line.starts_with('|')).skip(2).collect()
    };
    let (mut passes, mut options) = (Vec::new(), Vec::new());
    for pass in registry() {
        passes.push(format!(
            "| `{}` | {} | {} |",
            pass.name,
            pass.summary,
            if pass.checks_legality { "yes" } else { "no" }
        ));
        for option in pass.options {
            let value = match option.kind {
                OptionKind::Flag => "",
                OptionKind::Int { .. } => "=N",
                OptionKind::List { .. } | OptionKind::Permutation { .. } => "=N,...",
            };
            options
                .push(format!("| `{}` | `{}{value}` | {} | {} |", pass.name, option.name, option.default, option.help));
        }
    }
    for (heading, rows) in [("## Passes", passes), ("## Options", options)] {
        assert!(table(heading) == rows, "the table under `{heading}` should be:\n{}", rows.join("\n"));
    }
}
