//! The semantics of MLIR programs: the reference interpreter and the rayon backend.
//!
//! `lower` turns a module into the register form that `code` defines. `dispatch` runs the scalar instructions, and
//! `planned` the common ops on vectors and tensors. `nest` and `strip` run loops many iterations at a time. `run` passes
//! everything else to `ops`, `parallel` and `gpu`. The two backends share this code, and differ only in their implementation of `memory`.
//!
//! This crate is internal to loopcheck and unstable: any item may change in any release.

mod access;
mod address;
mod alignment;
mod arithmetic;
mod arrays;
mod attributes;
mod calls;
mod cells;
mod code;
mod dense;
mod device;
mod dispatch;
mod entry;
mod execution;
mod fault;
mod format;
mod fuel;
mod gpu;
mod heap;
mod layouts;
mod lower;
mod machine;
mod memory;
mod nest;
mod ops;
mod parallel;
mod parts;
mod planned;
mod program;
mod promises;
mod registers;
mod rounding;
mod run;
mod scalar;
mod shape;
mod site;
mod stop;
mod strip;
pub mod symbolic;
mod unspecified;
mod value;
mod watch;

pub use alignment::expected_alignment;
pub use attributes::{Treatment, attribute_treatments};
pub use cells::{Cells, Style};
pub use code::Paths;
pub use device::{Device, DeviceBuffer, DeviceFailed, DeviceInput, DeviceLaunch, FunctionCall, FunctionResults};
pub use execution::{EventOrder, Events, Execution, Global, GlobalValues, Options, Printed, Reach};
pub use format::{format_result, format_scalar};
pub use heap::HeapUse;
pub use memory::Origin;
pub use ops::event::event_name;
pub use ops::has_semantics;
pub use program::{Parallelism, Program};
pub use rounding::RoundingEffects;
pub use scalar::evaluate;
pub use stop::{BufferName, Race, RaceEnd, Resource, Site, Stop, Ub, UbReport, Unsupported, Variable, Warning};
pub use unspecified::Unspecified;
pub use value::{Argument, Array, Input, Scalar, Value};
pub use watch::{Access, Sites};
