//! Runs one function of a program.

use std::sync::Arc;

use loopcheck_interp::{Execution, Program, Value, Warning};
use loopcheck_ir::{Diagnostic, FunctionType};
use loopcheck_oracle::{Backend, BackendError, Class, NamedArgument, functions_to_check};

use crate::{Context, Error, Source, Usage};

pub struct Run {
    pub function: String,
    pub signature: Arc<FunctionType>,
    /// The whole input, if the user did not give all of it.
    pub generated_input: Option<Vec<NamedArgument>>,
    /// What the reference warned of.
    pub warnings: Vec<Warning>,
    pub backend: Backend,
    /// The run on `backend`; or the reference's run, if that did not reach its end.
    pub execution: Result<Execution, BackendError>,
}

impl Run {
    /// The position of the first scalar result that is poison. Returning one from the entry function is UB.
    pub fn poison_result(&self) -> Option<usize> {
        let results = &self.execution.as_ref().ok()?.results;
        results.iter().position(|result| matches!(result, Value::Scalar(scalar) if scalar.is_poison()))
    }

    pub fn class(&self) -> Class {
        match self.execution.as_ref().map(|execution| &execution.stop) {
            Ok(Some(stop)) if stop.is_undefined() => Class::Finding,
            Ok(None) if self.poison_result().is_some() => Class::Finding,
            Ok(None) => Class::Clean,
            Ok(Some(_)) | Err(_) => Class::Inconclusive,
        }
    }
}

impl Context {
    /// Runs `entry` on the reference, and then on `backend` if the reference found the run defined. Arguments that the
    /// context's options do not fix are generated.
    pub fn run(&self, source: &Source, entry: &str, backend: Backend) -> Result<Run, Error> {
        let invalid = |it: Diagnostic| Error::Invalid { text: source.text.clone(), diagnostic: it.into(), tool: None };
        let vscale = self.oracle.inputs.vscale.or(source.module.depends_on_vscale(source.module.root()).then_some(1));
        let scaled = vscale.map(|it| source.module.with_vscale(it)).transpose().map_err(invalid)?;
        let module = scaled.as_ref().unwrap_or(&source.module);
        let in_file = |error| Error::InFile(source.text.name.clone(), Box::new(Error::Check(error)));
        let entry = functions_to_check(module, Some(entry)).map_err(in_file)?[0];
        let (function, signature) = (entry.name(module).to_owned(), entry.signature(module).clone());
        let given = self.oracle.inputs.fixed.len();
        let input = match (signature.inputs.is_empty(), given) {
            (true, 0) => Vec::new(),
            (false, 0) => return Err(Usage::NoArguments(function).into()),
            _ => self.oracle.best_input(module, entry)?.0,
        };
        let (executor, program) = (backend.open()?, Program::new(module));
        let reference = program.run(entry, &input, &self.oracle.limits);
        Ok(Run {
            function,
            signature,
            generated_input: (given < input.len()).then(|| NamedArgument::all(module, entry, &input)),
            warnings: reference.warnings.clone(),
            backend,
            execution: match executor.filter(|_| reference.stop.is_none()) {
                Some(executor) => executor.run(&program, entry, &input, &self.oracle.limits),
                None => Ok(reference),
            },
        })
    }
}
