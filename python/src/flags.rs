//! Reads the flags that keyword options were turned into, by the definitions of the command line.

use std::ffi::OsString;

use clap::error::ContextKind;
use clap::{Args, Command};
use loopcheck::unstable::command::{Check, Fuzz, Run};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::work::Error;

fn definition<T: Args>() -> Command {
    T::augment_args(Command::new("loopcheck").no_binary_name(true).disable_help_flag(true))
}

/// The long flags of a subcommand, without their dashes.
#[pyfunction]
pub fn flag_names(subcommand: &str) -> PyResult<Vec<String>> {
    let definition = match subcommand {
        "check" => definition::<Check>(),
        "fuzz" => definition::<Fuzz>(),
        "run" => definition::<Run>(),
        _ => return Err(PyKeyError::new_err(subcommand.to_owned())),
    };
    Ok(definition.get_arguments().filter_map(|flag| flag.get_long()).map(Into::into).collect())
}

/// `adapt` changes the definition where Python has other ways to say something.
pub fn parse<T: Args>(arguments: Vec<OsString>, adapt: impl FnOnce(Command) -> Command) -> PyResult<T> {
    let matches = adapt(definition::<T>()).try_get_matches_from(arguments);
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|mut error| {
        error.remove(ContextKind::Usage);
        Error::new_err(error.to_string().trim_start_matches("error: ").trim_end().to_owned())
    })
}
