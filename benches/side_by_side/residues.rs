//! Compares a run with exact floats with an ordinary one. No command makes only that run, so this calls the interpreter.

use loopcheck_interp::{Options, Program};

use crate::measure::Bench;

fn compare_one(bench: &mut Bench, name: &str, text: &str) -> Option<()> {
    let module = loopcheck_ir::parse(text).expect("a valid program");
    let main = module.functions().into_iter().find(|function| function.name(&module) == "main").expect("a @main");
    let program = Program::new(&module);
    let mut time = |side: &str, exact_floats: bool| {
        let options = Options { exact_floats, ..Options::default() };
        bench
            .in_process(&format!("residues {name}/{side}"), || assert!(program.run(main, &[], &options).stop.is_none()))
    };
    let (exact, plain) = (time("exact", true)?, time("plain", false)?);
    bench.row(&format!("Residues of `{name}`"), exact * 1e3, "an ordinary run", plain * 1e3, "ms");
    Some(())
}

pub fn compare(bench: &mut Bench, kernels: &[(String, String)]) {
    for (name, text) in kernels.iter().filter(|(_, text)| text.contains("f32") || text.contains("f64")) {
        compare_one(bench, name, text);
    }
}
