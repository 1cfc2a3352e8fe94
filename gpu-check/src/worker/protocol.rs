//! What the two processes say to each other: a marked line of JSON, then raw bytes.

use std::fmt;
use std::io::{self, BufRead, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The only argument of a worker. Another release takes it for a mistake, so both sides are of one release.
pub(super) const WORKER_FLAG: &str = concat!("--loopcheck-gpu-worker-", env!("CARGO_PKG_VERSION"));

/// A driver may print to standard output too. What is not marked is skipped.
const MARK: &[u8] = b"\x01loopcheck ";

/// How many compiled kernels a worker keeps.
pub(super) const KEPT_KERNELS: usize = 32;

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Adapter {
    pub name: String,
    /// Vulkan, Metal or Dx12.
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

#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    pub wgsl: String,
    pub grid: [u32; 3],
    pub parameters: Vec<i32>,
    /// The sizes of the two arrays, in bytes.
    pub sizes: [u64; 2],
    /// How much of each is sent with the job and sent back.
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
    to.write_all(&[MARK, &header, b"\n", bytes].concat())?;
    to.flush()
}

pub(super) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<(T, Vec<u8>)> {
    loop {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if let Some(start) = line.windows(MARK.len()).position(|window| window == MARK) {
            let (message, length) = serde_json::from_slice(&line[start + MARK.len()..])?;
            let mut bytes = vec![0; length];
            from.read_exact(&mut bytes)?;
            return Ok((message, bytes));
        }
    }
}
