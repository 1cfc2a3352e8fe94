//! Runs one function of a program.

use std::borrow::Cow;
use std::sync::Arc;

use loopcheck_interp::{Array, Execution, Input, Options, Program, Value, Warning};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Diagnostic, FunctionType, Module, Type};
use loopcheck_oracle::{Backend, BackendError, Class, Dtype, NamedArgument, Npy, functions_to_check};

use crate::{Context, Error, Source, Usage};

pub struct Run {
    pub function: String,
    pub signature: Arc<FunctionType>,
    pub input: Input,
    /// The whole input, if the user did not give all of it.
    pub generated_input: Option<Vec<NamedArgument>>,
    /// What the reference warned of.
    pub warnings: Vec<Warning>,
    pub backend: Backend,
    /// The run on `backend`; or the reference's run, if that did not reach its end.
    pub execution: Result<Execution, BackendError>,
}

/// A result of a function, or what it left in an argument.
pub struct RunOutput<'a> {
    pub is_result: bool,
    pub position: usize,
    pub ty: Type,
    /// A scalar has rank 0. This is `None` for a type that holds no numbers, and for an argument that is no memref or
    /// was freed.
    pub cells: Option<Cow<'a, Array>>,
}

impl RunOutput<'_> {
    pub fn to_npy(&self) -> Option<Npy> {
        Some(Npy::new(self.cells.as_ref()?, Dtype::of(self.ty)?))
    }
}

impl Run {
    /// Each result and then each argument. There are none unless the run was [clean](Self::class).
    pub fn outputs(&self) -> Vec<RunOutput<'_>> {
        let Some(execution) = self.execution.as_ref().ok().filter(|_| self.class() == Class::Clean) else {
            return Vec::new();
        };
        let results = execution.results.iter().map(|result| match result {
            Value::Scalar(scalar) => Some(Cow::Owned(Array::from_elem(Vec::new(), *scalar))),
            Value::Array(array) => Some(Cow::Borrowed(array)),
        });
        let buffers = execution.buffers.iter().map(|buffer| buffer.as_ref().map(Cow::Borrowed));
        let results = results.zip(&self.signature.results).enumerate().map(|it| (true, it));
        let arguments = buffers.zip(&self.signature.inputs).enumerate().map(|it| (false, it));
        let outputs = results.chain(arguments).map(|(is_result, (position, (cells, &ty)))| RunOutput {
            is_result,
            position,
            ty,
            cells: cells.filter(|_| Dtype::of(ty).is_some()),
        });
        outputs.collect()
    }

    /// All that the program printed, even if it then stopped.
    pub fn printed(&self) -> String {
        self.execution.iter().flat_map(|it| &it.output).map(|printed| printed.text.as_str()).collect()
    }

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
    /// As [`Self::run_on`]. Arguments that the context's options do not fix are generated.
    pub fn run(&self, source: &Source, entry: &str, backend: Backend) -> Result<Run, Error> {
        let (given, mut generated_input) = (self.oracle.inputs.fixed.len(), None);
        let run = self.run_on(source, entry, backend, |module, entry| {
            let input = match (entry.signature(module).inputs.is_empty(), given) {
                (true, 0) => Vec::new(),
                (false, 0) => return Err(Error::from(Usage::NoArguments(entry.name(module).into()))),
                _ => self.oracle.best_input(module, entry)?.0,
            };
            generated_input = (given < input.len()).then(|| NamedArgument::all(module, entry, &input));
            Ok(input)
        })?;
        Ok(Run { generated_input, ..run })
    }

    /// Runs `entry` on the reference, and then on `backend` if the reference found the run defined.
    pub fn run_on<E: From<Error>>(
        &self,
        source: &Source,
        entry: &str,
        backend: Backend,
        input: impl FnOnce(&Module, Func) -> Result<Input, E>,
    ) -> Result<Run, E> {
        let invalid = |it: Diagnostic| Error::Invalid { text: source.text.clone(), diagnostic: it.into(), tool: None };
        let described = self.oracle_beside(&source.text.name)?.dialects.describe(&source.module);
        let vscale = self.oracle.inputs.vscale.or(described.depends_on_vscale(described.root()).then_some(1));
        let scaled = vscale.map(|it| described.with_vscale(it)).transpose().map_err(invalid)?;
        let module = scaled.as_ref().unwrap_or(&described);
        let in_file = |error| Error::InFile(source.text.name.clone(), Box::new(Error::Check(error)));
        let entry = functions_to_check(module, Some(entry)).map_err(in_file)?[0];
        let (function, signature) = (entry.name(module).to_owned(), entry.signature(module).clone());
        let input = input(module, entry)?;
        let (executor, program) = (backend.open().map_err(Error::from)?, Program::new(module));
        let limits = Options { cancelled: Some(self.interrupter.flag()), ..self.oracle.limits.clone() };
        let reference = program.run(entry, &input, &limits);
        Ok(Run {
            function,
            signature,
            generated_input: None,
            warnings: reference.warnings.clone(),
            backend,
            execution: match executor.filter(|_| reference.stop.is_none()) {
                Some(executor) => executor.run(&program, entry, &input, &limits),
                None => Ok(reference),
            },
            input,
        })
    }
}
