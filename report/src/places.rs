//! How a sentence points at an op or a buffer. A finding has the outline of its program, and so gives lines and names.

use loopcheck_api::interp::{BufferName, Site, Variable};
use loopcheck_api::ir::Location;
use loopcheck_api::oracle::explain::Outline;

use crate::words::joined;

/// The default has no outline. It suits a diagnostic, which shows the line by itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Places<'a>(Option<&'a Outline>);

impl<'a> Places<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        Self(Some(outline))
    }

    /// Gives `line 4 of @f`.
    fn line(self, location: Location) -> Option<String> {
        self.0?.line(location).map(|(function, line)| format!("line {line} of @{function}"))
    }

    /// Gives `affine.load at line 4 of @f`.
    pub fn op(self, site: &Site) -> String {
        let name = site.kind.name();
        self.line(site.location).map_or_else(|| name.into(), |line| format!("{name} at {line}"))
    }

    /// Gives `affine.load at line 4 of @f (%i = 1, %j = 2)`, or without a line `affine.load at %i = 1, %j = 2`.
    pub fn site(self, site: &Site) -> String {
        let values = joined(site.variables.iter().map(|Variable { name, value }| format!("{name} = {value}")), ", ");
        match self.line(site.location) {
            _ if values.is_empty() => self.op(site),
            Some(_) => format!("{} ({values})", self.op(site)),
            None => format!("{} at {values}", self.op(site)),
        }
    }

    /// Gives `%A`.
    pub fn parameter(self, position: usize) -> Option<String> {
        self.0?.parameter(position).map(|name| format!("%{name}"))
    }

    pub fn buffer(self, buffer: &BufferName) -> String {
        let line = |location: &Location| self.line(*location).unwrap_or_else(|| format!("line {}", location.line));
        match buffer {
            BufferName::Argument(at) => self.parameter(*at).unwrap_or_else(|| format!("argument {at}")),
            BufferName::Global(name) => format!("@{name}"),
            BufferName::Allocated(Some(name), location) => format!("%{name} ({})", line(location)),
            BufferName::Allocated(None, Location::UNKNOWN) => "a local buffer".into(),
            BufferName::Allocated(None, location) => format!("the buffer from {}", line(location)),
        }
    }
}
