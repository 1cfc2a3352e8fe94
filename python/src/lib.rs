//! `loopcheck._native`, on which the Python package beside it is built. `_native.pyi` has the types of its functions.
//!
//! Each function takes the flags of its subcommand, and gives what the report crate makes of the result. So a new flag or
//! a new field of the JSON needs no code here.

mod check;
mod command;
mod flags;
mod fuzz;
mod run;
mod transform;
mod work;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::check::check;
    #[pymodule_export]
    use crate::command::{main, start_workers_as};
    #[pymodule_export]
    use crate::flags::flag_names;
    #[pymodule_export]
    use crate::fuzz::fuzz;
    #[pymodule_export]
    use crate::run::run;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
