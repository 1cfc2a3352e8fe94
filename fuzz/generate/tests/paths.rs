//! Runs generated programs of every profile on each path of the interpreter.

#[path = "../../../interp/tests/properties/paths.rs"]
mod paths;

use loopcheck_generate::{Choices, Profile, Request, random_bytes};
use loopcheck_interp::{Argument, Input, Options, Scalar, Value};
use loopcheck_ir::Module;

const PROGRAMS: u64 = 40;

/// An input on which the program need not be defined: one cell of each array is poison, or each scalar is changed.
fn disturbed(mut input: Input, number: u64) -> Input {
    for argument in &mut input {
        match argument {
            Argument::Value(Value::Array(array)) if number.is_multiple_of(2) => {
                let position = number as usize % array.len().max(1);
                array.iter_mut().skip(position).take(1).for_each(|cell| *cell = Scalar::POISON);
            }
            Argument::Value(Value::Scalar(scalar)) if number % 2 == 1 => *scalar = Scalar::from_bits(scalar.bits() ^ 5),
            _ => {}
        }
    }
    input
}

#[test]
fn the_fast_paths_agree_with_the_plain_one_on_generated_programs() {
    let (mut stopped, mut efforts) = (0, [0; 2]);
    for (profile, number) in Profile::all().flat_map(|profile| (0..PROGRAMS).map(move |number| (profile, number))) {
        let (bytes, mut module) = (random_bytes(profile.name.len() as u64, number), Module::new());
        let generated = profile.generate(Request::new(&mut Choices::new(&bytes), &mut module, "case"));
        let (input, options) = (&generated.inputs[0], Options { fuel: 1_000_000, ..Options::default() });
        let runs = paths::assert_paths_agree(&module, generated.entry, input, &options);
        efforts = [0, 1].map(|at| efforts[at] + runs[at].effort);
        let [plain, _] =
            paths::assert_paths_agree(&module, generated.entry, &disturbed(input.clone(), number), &options);
        stopped += usize::from(plain.stop.is_some());
    }
    assert!(stopped >= 50, "only {stopped} reports were compared");
    assert!(efforts[1] * 2 < efforts[0], "the fast paths were hardly taken: {efforts:?}");
}
