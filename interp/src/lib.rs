//! The semantics of MLIR programs: the reference interpreter and the rayon backend.
//!
//! Internal to loopcheck and unstable: any item may change in any release.

mod device;
mod execution;
mod stop;
mod value;

pub use device::{Device, DeviceBuffer, DeviceInput, DeviceLaunch};
pub use execution::{Access, Execution, Global, Options, Printed, Watch};
pub use stop::{BufferName, Race, RaceEnd, Resource, Site, Stop, Ub, UbReport, Variable};
pub use value::{Argument, Array, Scalar, Value};
