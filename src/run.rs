use std::path::PathBuf;

use loopcheck_interp::{Program, Value, format_result};
use loopcheck_oracle::{Backend, Class, Oracle, describe_array, describe_input};

use crate::options::{InputFlags, LimitOptions};
use crate::source::Source;
use crate::terminal::{Error, emit, say, warn};

/// Run a program, and report undefined behaviour and races
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mlir-opt program.mlir --affine-parallelize | loopcheck run -\n  \
    loopcheck run gemm.mlir --entry gemm --arg %n=4 --arg %A=a.npy")]
pub struct Run {
    /// An MLIR file, or - for standard input
    file: PathBuf,
    /// The function to run. With arguments, its buffers and array results are printed at the end
    #[arg(long, value_name = "FUNCTION", default_value = "main")]
    entry: String,
    /// interp, parallel or gpu. The last two run a program only after interp found it defined
    #[arg(long, default_value = "interp")]
    backend: Backend,
    #[command(flatten)]
    inputs: InputFlags,
    #[command(flatten)]
    limits: LimitOptions,
}

impl Run {
    pub fn execute(self) -> Result<Class, Error> {
        let oracle = Oracle { limits: self.limits.limits(), inputs: self.inputs.options(false), ..Oracle::default() };
        let source = Source::read_within(&self.file, self.limits.max_file_bytes())?;
        let (module, name) = (&source.module, self.entry.trim_start_matches('@'));
        let entry = module.defined_functions().into_iter().find(|it| it.name(module) == name);
        let entry = entry.ok_or_else(|| Error::Message(format!("{} has no function @{name} to run", source.name)))?;
        let signature = entry.signature(module);
        let input = match (signature.inputs.is_empty(), oracle.inputs.fixed.len()) {
            (true, 0) => Vec::new(),
            (false, 0) => return Err(Error::Message(format!("@{name} takes arguments; give one or more with --arg"))),
            (_, given) => {
                let (input, _) = oracle.best_input(module, entry).map_err(Error::Message)?;
                if given < input.len() {
                    say(&format!(
                        "note: the other arguments are generated: {}",
                        describe_input(&input, &signature.inputs)
                    ));
                }
                input
            }
        };
        let witness = self.backend.open()?;
        let (program, limits) = (Program::new(module), oracle.limits);
        let mut execution = program.run(entry, &input, &limits);
        execution.warnings.iter().for_each(|warning| source.show(warning));
        if let Some(witness) = witness.filter(|_| execution.stop.is_none()) {
            match witness.run(&program, entry, &input, &limits) {
                Ok(witnessed) => execution = witnessed,
                Err(reason) => {
                    warn(&format!("the {} backend could not tell: {reason}", self.backend));
                    return Ok(Class::Inconclusive);
                }
            }
        }
        emit(&execution.output.iter().map(|printed| printed.text.as_str()).collect::<String>())?;
        if let Some(stop) = &execution.stop {
            source.show(&stop.diagnostic());
            return Ok(if stop.is_undefined() { Class::Finding } else { Class::Inconclusive });
        }
        for (position, result) in execution.results.iter().zip(&signature.results).enumerate() {
            match result {
                (Value::Scalar(scalar), _) if scalar.is_poison() => {
                    say(&format!(
                        "error: undefined behaviour: result {position} of @{name} is poison or uninitialised"
                    ));
                    return Ok(Class::Finding);
                }
                (Value::Scalar(scalar), &ty) => emit(&format!("{}\n", format_result(*scalar, ty).trim_end()))?,
                (Value::Array(_), _) if input.is_empty() => {}
                (Value::Array(array), &ty) => emit(&format!("result {position} = {}\n", describe_array(array, ty)))?,
            }
        }
        for (position, (buffer, &ty)) in execution.buffers.iter().zip(&signature.inputs).enumerate() {
            buffer
                .iter()
                .try_for_each(|buffer| emit(&format!("argument {position} = {}\n", describe_array(buffer, ty))))?;
        }
        let printed = execution.output.iter().flat_map(|printed| &printed.values);
        let results =
            execution.results.iter().filter_map(|it| if let Value::Scalar(it) = it { Some(it) } else { None });
        if printed.chain(results).any(|value| value.is_order_dependent()) {
            warn("what was printed depends on the order of parallel work; this is one of its outcomes");
        }
        Ok(Class::Clean)
    }
}
