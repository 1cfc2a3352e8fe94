//! Reads `loopcheck.toml`, which holds descriptions and assumptions for all files in and below its folder.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use loopcheck_dialects::{Dialects, Invalid, Table};
use loopcheck_ir::{Diagnostic, Location};
use loopcheck_oracle::Assumption;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::source::Text;
use crate::{Context, Error};

const FILE_NAME: &str = "loopcheck.toml";
const FORMAT: u32 = 1;

/// Where an assumption was stated.
#[derive(Clone, PartialEq, Debug)]
pub enum Origin {
    Flag,
    Settings(PathBuf),
    /// A comment at this line of the file that is checked.
    Comment(usize),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Assumed {
    pub assumption: Assumption,
    pub origin: Origin,
}

/// Adds `later` to `all`, in the place of one that it overrides.
pub(crate) fn assume(all: &mut Vec<Assumed>, later: Assumed) {
    all.retain(|it| !it.assumption.is_replaced_by(&later.assumption));
    all.push(later);
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    format: Option<Spanned<u32>>,
    assume: BTreeMap<String, Spanned<Value>>,
    ops: Table,
    types: Table,
}

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub dialects: Dialects,
    pub assumed: Vec<Assumed>,
}

/// A list gives several, and `false` none.
fn assumptions(name: &str, value: &Value) -> Result<Vec<Assumption>, String> {
    let one = |text: Option<&str>| Assumption::parse(name, text).map(|it| vec![it]);
    match value {
        Value::Boolean(holds) => one(None).map(|it| if *holds { it } else { Vec::new() }),
        Value::String(text) => one(Some(text)),
        Value::Integer(number) => one(Some(&number.to_string())),
        Value::Float(number) => one(Some(&number.to_string())),
        Value::Array(all) => Ok(all.iter().map(|it| assumptions(name, it)).collect::<Result<Vec<_>, _>>()?.concat()),
        _ => Err(format!("`{name}` needs a boolean, a number or a string")),
    }
}

impl Settings {
    fn add(&mut self, text: &str, path: &Path) -> Result<(), Invalid> {
        let invalid = |span: Range<usize>, message: &str| Invalid { span, message: message.into() };
        let file: File =
            toml::from_str(text).map_err(|error| invalid(error.span().unwrap_or_default(), error.message()))?;
        if let Some(format) = file.format.filter(|format| *format.get_ref() > FORMAT) {
            return Err(invalid(format.span(), "this format needs a later version of loopcheck"));
        }
        for (name, value) in &file.assume {
            let stated = assumptions(name, value.get_ref()).map_err(|message| invalid(value.span(), &message))?;
            if stated.is_empty() {
                self.assumed.retain(|it| Assumption::parse(name, None).as_ref() != Ok(&it.assumption));
            }
            for assumption in stated {
                assume(&mut self.assumed, Assumed { assumption, origin: Origin::Settings(path.into()) });
            }
        }
        self.dialects.add(&file.ops, &file.types)
    }
}

impl Context {
    /// The settings for the files in `folder`. Those of an inner folder override those of an outer one.
    pub(crate) fn settings(&self, folder: &Path) -> Result<Settings, Error> {
        let folder = Path::new(".").join(folder).canonicalize().or_else(|_| std::env::current_dir())?;
        let (mut settings, here) = (Settings::default(), std::env::current_dir().and_then(|it| it.canonicalize()));
        let paths: Vec<_> = folder.ancestors().map(|it| it.join(FILE_NAME)).filter(|path| path.is_file()).collect();
        for path in paths.iter().rev() {
            let shown = here.as_ref().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path);
            let text = self.read_text(shown, None)?;
            if let Err(Invalid { span, message }) = settings.add(&text, shown) {
                let before = text.get(..span.start).unwrap_or_default();
                let column = before.rsplit('\n').next().unwrap_or_default().len();
                let location = Location { line: before.matches('\n').count() as u32 + 1, column: column as u32 + 1 };
                let text = Arc::new(Text::new(&shown.display().to_string(), text));
                return Err(Error::Invalid {
                    text,
                    diagnostic: Diagnostic::error(location, message).into(),
                    tool: None,
                });
            }
        }
        Ok(settings)
    }
}
