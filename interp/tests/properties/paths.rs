//! Compares the fast paths of the interpreter with the plain one. The generator's tests include this file too.

use loopcheck_interp::{Argument, Execution, Options, Paths, Program, Resource, Scalar, Stop, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Module, PrintOptions, Type, print};

/// The bits of poison are arbitrary, and so are those of a NaN.
fn scalar(value: Scalar, ty: Type) -> impl PartialEq + std::fmt::Debug {
    let is_nan = ty.scalar().float_kind().is_some_and(|kind| kind.to_f64(value.bits()).is_nan());
    let bits = (!value.is_poison() && !is_nan).then(|| (value.bits(), value.residue(), value.has_unspecified_sign()));
    (bits, value.is_poison(), value.is_uninitialised(), value.is_order_dependent())
}

fn observed(module: &Module, function: Func, run: &Execution) -> impl PartialEq + std::fmt::Debug + use<> {
    let signature = function.signature(module);
    let mut scalars = Vec::new();
    for (result, &ty) in run.results.iter().zip(&signature.results) {
        match result {
            Value::Scalar(value) => scalars.push(scalar(*value, ty)),
            Value::Array(array) => scalars.extend(array.iter().map(|&value| scalar(value, ty))),
        }
    }
    for (buffer, &ty) in run.buffers.iter().zip(&signature.inputs) {
        scalars.extend(buffer.iter().flatten().map(|&value| scalar(value, ty)));
    }
    scalars.extend(run.globals.iter().flat_map(|it| it.contents.iter().map(|&value| scalar(value, it.element))));
    scalars.extend(run.output.iter().flat_map(|it| it.values.iter().map(|&value| scalar(value, it.element))));
    // A nest may have noted something about points after the one at which the run stopped.
    let notes = (run.zero_sign_is_free, run.rounding_is_free, run.used_approximate_function, run.unspecified.is_some());
    let ops = (!matches!(run.stop, Some(Stop::OutOf(Resource::Fuel, _)))).then_some(run.ops_executed);
    (run.stop.clone(), run.warnings.clone(), ops, run.stop.is_none().then_some(notes), run.reached.clone(), scalars)
}

/// Compares ordinary runs with their coverage, and runs with exact floats. Returns the plain run and the eager one.
pub fn assert_paths_agree(module: &Module, function: Func, input: &[Argument], options: &Options) -> [Execution; 2] {
    let [plain, eager, fastest] =
        [Paths::Plain, Paths::Eager, Paths::Fastest].map(|it| Program::with_paths(module, it));
    let exact = Options { exact_floats: true, ..options.clone() };
    let compare = |what: &str, expected: &Execution, found: &Execution| {
        let (expected, found) = (observed(module, function, expected), observed(module, function, found));
        assert!(expected == found, "{what}\n{}\n{expected:?}\n{found:?}", print(module, &PrintOptions::default()));
    };
    let runs = [&plain, &eager].map(|program| program.run_covering(function, input, options));
    compare("eager", &runs[0], &runs[1]);
    compare("fastest", &runs[0], &fastest.run_covering(function, input, options));
    compare("exact", &plain.run(function, input, &exact), &eager.run(function, input, &exact));
    runs
}
