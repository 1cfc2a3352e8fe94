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
    pub has_i16: bool,
    pub has_f16: bool,
    /// Whether a SPIR-V binary can go to its driver as it is.
    pub takes_spirv: bool,
    /// The least and the most lanes in one of the adapter's subgroups. `None` if it has no subgroup ops.
    pub subgroup_sizes: Option<[u32; 2]>,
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
    pub buffers: u32,
}

/// One dispatch of a kernel that was translated to WGSL.
pub(crate) struct Job {
    pub wgsl: String,
    pub grid: [u32; 3],
    pub parameters: Vec<i32>,
    /// The sizes of the 32-bit and the 64-bit storage array, in bytes.
    pub sizes: [u64; 2],
    /// How many leading bytes of each array are sent with the job and sent back. The rest is scratch memory.
    pub filled: [u64; 2],
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Source {
    /// Binding 0 holds the parameters, and two storage buffers follow.
    Wgsl(String),
    /// Each of the first `bindings` bindings is a storage buffer.
    Spirv { words: Vec<u32>, entry_point: String, bindings: usize },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Storage {
    pub bytes: u64,
    /// How many leading bytes are sent with the dispatch and sent back. The rest starts as zeros.
    pub filled: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Dispatch {
    pub grid: [u32; 3],
    /// The contents of the uniform buffer, if the shader has one.
    pub parameters: Option<Vec<i32>>,
    pub buffers: Vec<Storage>,
    /// For each binding of a storage buffer, its position in `buffers`.
    pub bindings: Vec<usize>,
}

impl From<Job> for (Source, Dispatch) {
    fn from(Job { wgsl, grid, parameters, sizes, filled }: Job) -> Self {
        let buffers = sizes.into_iter().zip(filled).map(|(bytes, filled)| Storage { bytes, filled }).collect();
        (Source::Wgsl(wgsl), Dispatch { grid, parameters: Some(parameters), buffers, bindings: vec![0, 1] })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    List,
    Open(usize),
    /// Runs the shader at this position of the worker's cache. A source is compiled into that position first.
    Run(usize, Option<Source>, Dispatch),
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
