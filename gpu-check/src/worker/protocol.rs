//! The messages between the parent and a worker. Each is a marker, one line of JSON, and then raw bytes.

use std::fmt;
use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The only command-line argument of a worker. It holds the version, so a binary of another release rejects it.
pub(super) const WORKER_FLAG: &str = concat!("--loopcheck-gpu-worker-", env!("CARGO_PKG_VERSION"));

/// Starts each message. A driver may print to standard output too, so lines without the marker are skipped.
const MARKER: &[u8] = b"\x01loopcheck ";

/// The number of compiled shaders that a worker caches.
pub(super) const CACHED_SHADERS: usize = 32;

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    /// The graphics API: Vulkan, Metal or DX12.
    pub api: String,
    pub driver: String,
    pub has_i64: bool,
    pub has_f64: bool,
    pub has_i64_atomics: bool,
    pub(crate) limits: Limits,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.api)?;
        if self.driver.is_empty() { Ok(()) } else { write!(f, ", driver {}", self.driver) }
    }
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub threads: u32,
    pub block: [u32; 3],
    pub grid: u32,
    pub workgroup_bytes: u32,
    pub buffer_bytes: u64,
}

/// One dispatch of a shader.
#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub wgsl: String,
    pub grid: [u32; 3],
    pub parameters: Vec<i32>,
    /// The sizes of the 32-bit and the 64-bit storage array, in bytes.
    pub sizes: [u64; 2],
    /// How many leading bytes of each array are sent with the job and sent back. The rest is scratch memory.
    pub filled: [u64; 2],
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    List,
    Open(usize),
    Run(Job),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Adapters(Vec<Adapter>),
    Done,
    Failed(String),
}

pub(super) fn send(to: &mut impl Write, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let header = serde_json::to_vec(&(message, bytes.len()))?;
    to.write_all(&[MARKER, &header, b"\n", bytes].concat())?;
    to.flush()
}

pub(super) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<(T, Vec<u8>)> {
    loop {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if let Some(start) = line.windows(MARKER.len()).position(|window| window == MARKER) {
            let (message, length) = serde_json::from_slice(&line[start + MARKER.len()..])?;
            let mut bytes = vec![0; length];
            from.read_exact(&mut bytes)?;
            return Ok((message, bytes));
        }
    }
}
