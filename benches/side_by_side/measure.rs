//! Runs whole commands, and gives criterion their CPU time, which a busy machine disturbs less than the clock's.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use tempfile::TempDir;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub peak_bytes: f64,
}

pub struct Bench {
    criterion: Criterion,
    desk: TempDir,
    pub root: PathBuf,
    rows: Vec<[String; 5]>,
}

impl Bench {
    pub fn new() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the project").to_owned();
        let criterion = Criterion::default().warm_up_time(Duration::from_millis(1));
        let criterion = criterion.measurement_time(Duration::from_millis(10)).configure_from_args();
        Self { criterion, desk: tempfile::tempdir().expect("a temporary folder"), root, rows: Vec::new() }
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.desk.path().join(name), text).expect("room for a program");
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.desk.path().join(name)).expect("the output of a command")
    }

    /// Runs the words of `line` in the temporary folder. Standard output goes to the file `output`.
    pub fn once(&self, line: &str, output: &str) -> Cost {
        let binary = std::env::var_os("LOOPCHECK").map_or(self.root.join("target/release/loopcheck"), PathBuf::from);
        let mut words = line.split(' ').map(|word| if word == "loopcheck" { binary.clone() } else { word.into() });
        let mut command = Command::new(words.next().expect("a program"));
        let output = File::create(self.desk.path().join(output)).expect("room for the output");
        command.args(words).current_dir(self.desk.path()).stdout(output).stderr(Stdio::null());
        let started = Instant::now();
        let ended =
            command.spawn().and_then(|mut child| child.wait4()).unwrap_or_else(|error| panic!("{line}: {error}"));
        // A campaign against upstream has findings.
        let is_fine = ended.status.success() || ended.status.code() == Some(1) && line.contains(" -- ");
        assert!(is_fine, "{line}: {}", ended.status);
        let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        Cost { cpu, wall: started.elapsed().as_secs_f64(), peak_bytes: ended.rusage.maxrss as f64 }
    }

    /// The least of each cost over criterion's samples; `None` if its filter leaves `name` out.
    pub fn time(&mut self, name: &str, line: &str) -> Option<Cost> {
        self.in_turns(name, [line]).map(|[cost]| cost)
    }

    /// As [`Self::time`], for lines that take turns.
    pub fn in_turns<const N: usize>(&mut self, name: &str, lines: [&str; N]) -> Option<[Cost; N]> {
        let least = |a: Cost, b: Cost| Cost {
            cpu: a.cpu.min(b.cpu),
            wall: a.wall.min(b.wall),
            peak_bytes: a.peak_bytes.min(b.peak_bytes),
        };
        self.rounds(name, 10, lines).into_iter().reduce(|a, b| std::array::from_fn(|line| least(a[line], b[line])))
    }

    /// Each line's median time by the clock. The least would favour one core, which is undisturbed more often than two.
    pub fn clock<const N: usize>(&mut self, name: &str, lines: [&str; N]) -> Option<[f64; N]> {
        let mut rounds = self.rounds(name, 40, lines);
        let middle = rounds.len().checked_sub(1)? / 2;
        Some(std::array::from_fn(|line| {
            rounds.sort_by(|a, b| a[line].wall.total_cmp(&b[line].wall));
            rounds[middle][line].wall
        }))
    }

    /// The least time of `work` in this process, in seconds.
    pub fn in_process(&mut self, name: &str, work: impl Fn()) -> Option<f64> {
        let (group, side) = name.split_once('/').expect("GROUP/SIDE");
        let mut least: Option<Duration> = None;
        self.criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).sample_size(10).bench_function(
            side,
            |bencher| {
                bencher.iter(|| {
                    let started = Instant::now();
                    work();
                    least = least.into_iter().chain([started.elapsed()]).min();
                });
            },
        );
        least.map(|time| time.as_secs_f64())
    }

    /// Each sample runs every line once, so a slow spell of the host falls on all of them alike.
    fn rounds<const N: usize>(&mut self, name: &str, samples: usize, lines: [&str; N]) -> Vec<[Cost; N]> {
        let (mut criterion, mut rounds) = (std::mem::take(&mut self.criterion), Vec::new());
        let (group, side) = name.split_once('/').expect("GROUP/SIDE");
        let mut group = criterion.benchmark_group(group);
        group.sampling_mode(SamplingMode::Flat).sample_size(samples).bench_function(side, |bencher| {
            bencher.iter_custom(|runs| {
                let earlier = rounds.len();
                rounds.extend((0..runs).map(|_| lines.map(|line| self.once(line, "output"))));
                Duration::from_secs_f64(rounds[earlier..].iter().flatten().map(|cost| cost.cpu).sum())
            });
        });
        drop(group);
        self.criterion = criterion;
        rounds
    }

    pub fn row(&mut self, what: &str, ours: f64, peer: &str, theirs: f64, unit: &str) {
        let figure = |value: f64| format!("{value:.*} {unit}", if value < 10.0 { 2 } else { 0 });
        self.rows.push([what.into(), figure(ours), peer.into(), figure(theirs), format!("{:.2}", ours / theirs)]);
    }

    pub fn print_table(&self) {
        println!("\n| What | Cost | Peer | Its cost | Ratio |\n|---|---|---|---|---|");
        self.rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
    }
}
