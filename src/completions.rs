//! `loopcheck completions`.

use clap_complete::Shell;
use loopcheck_api::Error;
use loopcheck_api::oracle::Class;
use loopcheck_report::terminal::emit;

use crate::exit::Exit;

/// Print the script that completes loopcheck's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  loopcheck completions bash > ~/.local/share/bash-completion/completions/loopcheck")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut command: clap::Command) -> Result<Exit, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "loopcheck", &mut script);
        emit(&String::from_utf8_lossy(&script))?;
        Ok(Class::Clean.into())
    }
}
