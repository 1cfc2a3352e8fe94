//! The settings of the GPU backend, which come from the environment.

use std::path::PathBuf;
use std::time::Duration;

use crate::{Adapter, Unavailable};

#[derive(Clone, Debug)]
pub struct Config {
    /// An index into [`adapters`](crate::adapters), or a part of an adapter's description. `None` takes the first adapter.
    pub adapter: Option<String>,
    /// The time limit for one launch, including the compilation of its shader.
    pub timeout: Duration,
    /// A program that calls [`serve_if_worker`](crate::serve_if_worker). With `None`, the running program is used, or a
    /// `loopcheck` binary near it.
    pub worker: Option<PathBuf>,
}

/// Reads a number of seconds, or a duration with units such as `500ms`. Zero is not a time limit.
fn parse_timeout(text: &str) -> Option<Duration> {
    let parsed = fundu::DurationParser::with_all_time_units().parse(text).ok()?;
    Duration::try_from(parsed).ok().filter(|timeout| !timeout.is_zero() && *timeout != Duration::MAX)
}

impl Config {
    /// Reads `LOOPCHECK_GPU_ADAPTER`, `LOOPCHECK_GPU_TIMEOUT` and `LOOPCHECK_GPU_WORKER`.
    pub fn from_env() -> Result<Self, Unavailable> {
        let read = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let text = |name| read(name).map(|value| value.to_string_lossy().into_owned());
        let timeout = text("LOOPCHECK_GPU_TIMEOUT")
            .map_or(Ok(Duration::from_secs(30)), |text| parse_timeout(&text).ok_or(Unavailable::BadTimeout(text)))?;
        Ok(Self {
            adapter: text("LOOPCHECK_GPU_ADAPTER"),
            timeout,
            worker: read("LOOPCHECK_GPU_WORKER").map(PathBuf::from),
        })
    }

    /// Returns the index of the adapter to use.
    pub fn choose(&self, adapters: &[Adapter]) -> Result<usize, Unavailable> {
        let wanted = match &self.adapter {
            _ if adapters.is_empty() => return Err(Unavailable::NoAdapter),
            None => return Ok(0),
            Some(wanted) => wanted,
        };
        let found = match wanted.parse() {
            Ok(position) => Some(position).filter(|&position| position < adapters.len()),
            Err(_) => adapters.iter().position(|it| it.to_string().to_lowercase().contains(&wanted.to_lowercase())),
        };
        found.ok_or_else(|| Unavailable::NoSuchAdapter(wanted.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_is_a_number_of_seconds_or_has_units() {
        for (text, millis) in
            [("30", 30_000), ("0.5", 500), ("2s", 2000), ("1e-3s", 1), ("250ms", 250), ("2m", 120_000)]
        {
            assert_eq!(parse_timeout(text), Some(Duration::from_millis(millis)), "{text}");
        }
        for text in ["0", "0ms", "-1", "inf", "soon"] {
            assert_eq!(parse_timeout(text), None, "{text}");
        }
    }
}
