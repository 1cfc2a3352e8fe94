//! Generated `tosa` programs are valid in both releases, and mean the same after the conversion to MLIR 19 and back.

use std::io::Write;
use std::process::{Command, Stdio};

use loopcheck_generate::{Choices, Generated, Profile, Request, random_bytes};
use loopcheck_interp::{Options, Program};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, PrintOptions, Release, parse, print};

fn programs(release: Release) -> (Module, Vec<Generated>) {
    let (mut module, mut all) = (Module::new(), Vec::new());
    let profiles = &Profile::named("tosa").unwrap().family().profiles;
    for (profile, number) in profiles.iter().cycle().zip(0..400) {
        let (bytes, name) = (random_bytes(0, number), format!("case_{number}"));
        let choices = &mut Choices::new(&bytes);
        all.push(profile.generate(Request { release, ..Request::new(choices, &mut module, &name) }));
    }
    (module, all)
}

#[test]
fn a_program_means_the_same_in_the_form_of_mlir_19() {
    let (module, all) = programs(Release::V19);
    let text = print(&module, &PrintOptions { generic: false, release: Release::V19 });
    assert!(text.contains("new_shape") && !text.contains("!tosa.shape"));
    let reread = parse(&text).unwrap();
    let (before, after) = (Program::new(&module), Program::new(&reread));
    for (generated, function) in all.iter().zip(reread.ops(reread.top())) {
        // MLIR 19 cannot say in which type a convolution of floats adds.
        if module.find_all(generated.entry.0, |op| module.kind(op).name().contains("conv")).iter().any(|&op| {
            module.type_of(module.result(op)).element() == loopcheck_ir::Type::Float(loopcheck_ir::FloatKind::F16)
        }) {
            continue;
        }
        for input in &generated.inputs {
            let source = before.run(generated.entry, input, &Options::default());
            let target = after.run(Func(function), input, &Options::default());
            assert_eq!((target.stop, target.results), (None, source.results), "{}", generated.entry.name(&module));
        }
    }
}

#[test]
fn upstream_accepts_the_programs() {
    for (release, tool) in [(Release::V19, "mlir-opt-19"), (Release::V22, "mlir-opt-22")] {
        // MLIR 19 cannot read its own custom form of a `tosa.cond_if` with inputs.
        let flag = (release == Release::V19).then_some("--mlir-print-op-generic");
        let started =
            Command::new(tool).args(flag).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let Ok(mut child) = started else {
            assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{tool} is not installed");
            // The test harness would hide `eprintln!` in a test that passes.
            let _ = writeln!(std::io::stderr(), "skipped: {tool} is not installed");
            continue;
        };
        let text = print(&programs(release).0, &PrintOptions { generic: false, release });
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{tool}: {}", String::from_utf8_lossy(&output.stderr));
        parse(&String::from_utf8(output.stdout).unwrap()).unwrap();
    }
}
