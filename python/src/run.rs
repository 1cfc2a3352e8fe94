//! The work of `loopcheck.run`. Arrays come and go as the bytes of `.npy` files, as for `--arg` and `--save`.

use std::convert::identity;
use std::ffi::OsString;
use std::path::PathBuf;

use loopcheck::unstable::command::Run;
use loopcheck_api::interp::{Argument, Input, Value};
use loopcheck_api::ir::dialect::func::Func;
use loopcheck_api::ir::{Module, Type};
use loopcheck_api::oracle::{Class, Dtype, FixedArgument, InputOptions, Npy};
use loopcheck_api::{Error, RunOutput};
use loopcheck_report::Describe;
use loopcheck_report::run::{error_text, poison_warning, warning_texts};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::flags;
use crate::work::{self, Caller, Failure, wait_for};

#[derive(IntoPyObject)]
struct Parameter {
    ty: String,
    is_memref: bool,
    /// `None` for a type that holds no numbers.
    dtype: Option<String>,
    /// Whether each bit pattern of an integer of `dtype`, signed or not, is one of this type's.
    is_signless: bool,
}

impl Parameter {
    fn of(ty: Type) -> Self {
        Self {
            ty: ty.to_string(),
            is_memref: ty.as_memref().is_some(),
            dtype: Dtype::of(ty).map(Dtype::descriptor),
            is_signless: matches!(ty.part(), Type::Int(8 | 16 | 32 | 64) | Type::Index),
        }
    }
}

#[derive(FromPyObject)]
enum Given {
    Npy(PyBackedBytes),
    SameBuffer(usize),
}

/// The values, and the marks of those that are poison.
type Arrays = (Vec<u8>, Option<Vec<u8>>);

#[derive(IntoPyObject)]
pub struct Ran {
    printed: String,
    warnings: Vec<String>,
    error: Option<String>,
    is_undefined: bool,
    results: Vec<Option<Arrays>>,
    /// For each argument, its contents if they have changed.
    changed: Vec<Option<Arrays>>,
}

/// Has `encode` make an argument for each parameter of `function`.
fn input(caller: &Caller, encode: Py<PyAny>, module: &Module, function: Func) -> Result<Input, Failure> {
    let parameters = Vec::from_iter(function.signature(module).inputs.iter().copied().map(Parameter::of));
    let given: Vec<Given> = caller.call(move |py| encode.call1(py, (parameters,))?.extract(py))?;
    let argument = |(position, given)| match given {
        Given::SameBuffer(earlier) => Ok(Argument::SameBuffer(earlier)),
        Given::Npy(bytes) => {
            let fixed = FixedArgument::from_npy(position, &bytes).map_err(|it| work::Error::new_err(it.describe()))?;
            let options = InputOptions { fixed: vec![fixed], ..InputOptions::default() };
            let mut values = options.fixed_values(module, function).map_err(Error::from)?;
            Ok(values.swap_remove(position).expect("the argument that was just fixed"))
        }
    };
    given.into_iter().enumerate().map(argument).collect()
}

#[pyfunction]
pub fn run(py: Python, arguments: Vec<OsString>, texts: Vec<(PathBuf, String)>, encode: Py<PyAny>) -> PyResult<Ran> {
    wait_for(py, move |caller| {
        let command: Run = flags::parse(arguments, identity)?;
        let context = command.context()?.with_texts(texts);
        caller.watch(&context);
        let source = context.read(&command.file)?;
        let input = |module: &Module, function| input(caller, encode, module, function);
        let run = context.run_on(&source, &command.entry, command.backend, input)?;
        let outputs = run.outputs();
        let arrays = |output: &RunOutput| output.to_npy().map(|Npy { values, poison }| (values, poison));
        let has_changed = |output: &&RunOutput| match &run.input[output.position] {
            Argument::Value(Value::Array(before)) => output.cells.as_deref() != Some(before),
            _ => false,
        };
        let (results, arguments): (Vec<_>, Vec<_>) = outputs.iter().partition(|it| it.is_result);
        Ok(Ran {
            printed: run.printed(),
            warnings: warning_texts(&run, &source)
                .into_iter()
                .chain(outputs.iter().filter_map(poison_warning))
                .collect(),
            error: error_text(&run, &source),
            is_undefined: run.class() == Class::Finding,
            results: results.into_iter().map(arrays).collect(),
            changed: arguments.into_iter().map(|it| Some(it).filter(has_changed).and_then(arrays)).collect(),
        })
    })
}
