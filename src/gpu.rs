use loopcheck_oracle::{Backend, Class};

use crate::terminal::Error;

/// Look at the GPU backend
#[derive(clap::Args)]
pub struct Gpu {}

impl Gpu {
    pub fn execute(self) -> Result<Class, Error> {
        Backend::Gpu.open()?;
        Ok(Class::Clean)
    }
}

/// Does not return in the child process that runs kernels.
pub fn serve_if_worker() {}
