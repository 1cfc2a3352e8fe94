//! `run --save`: a `.npy` file for each result and each memref argument.

use std::path::{Path, PathBuf};
use std::{fs, io};

use loopcheck_api::driver::files::write_atomically;
use loopcheck_api::oracle::Class;
use loopcheck_api::{Error, Run, RunOutput};

use super::remarks::name;
use crate::terminal::warn;
use crate::words::counted;

/// Says how many cells of `output` have no value, if any.
pub fn poison_warning(output: &RunOutput) -> Option<String> {
    let parts = output.ty.scalar().parts().map_or(1, |(_, count)| count);
    let count = output.cells.as_ref()?.iter().filter(|cell| cell.is_poison()).count().div_ceil(parts);
    (count > 0).then(|| format!("{} is poison or uninitialised in {}", name(output), counted(count, "element")))
}

pub struct Saver(PathBuf);

impl Saver {
    /// The folder is made at once, so that a wrong path fails before the program runs.
    pub fn new(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(|error| Error::Write(folder.into(), error))?;
        Ok(Self(folder.into()))
    }

    pub fn save(&self, run: &Run) -> Result<(), Error> {
        if run.class() != Class::Clean {
            warn("nothing was saved, since the function gave no results");
        }
        run.outputs().iter().filter(|it| it.is_result || it.ty.as_memref().is_some()).try_for_each(|it| self.write(it))
    }

    fn write(&self, output: &RunOutput) -> Result<(), Error> {
        let Some(npy) = output.to_npy() else {
            warn(&format!("{} was not saved, since it was freed or holds no numbers", name(output)));
            return Ok(());
        };
        let stem = format!("{}{}", if output.is_result { "result" } else { "arg" }, output.position);
        let [values, marks] = ["npy", "poison.npy"].map(|ending| self.0.join(format!("{stem}.{ending}")));
        write_atomically(&values, npy.values).map_err(|error| Error::Write(values, error))?;
        if let Some(warning) = poison_warning(output) {
            warn(&format!("{warning}; those are saved as 0, and {} marks them", marks.display()));
        }
        match npy.poison {
            Some(poison) => write_atomically(&marks, poison),
            // The marks of an earlier run would be taken for this one's.
            None => fs::remove_file(&marks)
                .or_else(|it| if it.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(it) }),
        }
        .map_err(|error| Error::Write(marks, error))
    }
}
