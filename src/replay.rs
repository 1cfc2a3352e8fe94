use std::path::PathBuf;
use std::time::Duration;

use loopcheck_engine::{Fate, Header, Replayer, finding_files};
use loopcheck_oracle::{Class, Oracle, Tool, Verdict, Witnesses};
use serde_json::json;

use crate::options::duration;
use crate::terminal::{Error, counted, emit, emit_line, paint, printable};

/// Run findings again, and say which still fail and which are fixed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  loopcheck replay loopcheck-out/1\n  loopcheck replay bugs -- build/bin/mlir-opt")]
pub struct Replay {
    /// Findings, or folders that hold some
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// How long the tool may take for one finding
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = duration)]
    tool_timeout: Duration,
    /// The tool to use in the place of each finding's. Flags after it replace the finding's too
    #[arg(last = true, value_name = "TOOL")]
    tool: Vec<String>,
}

impl Replay {
    pub fn execute(self) -> Result<Class, Error> {
        crate::interrupt::end_tools()?;
        let files = self.paths.iter().map(|path| finding_files(path)).collect::<Result<Vec<_>, _>>()?.concat();
        let tool = self.tool.split_first().map(|(program, flags)| Tool::start(program, flags, self.tool_timeout));
        let oracle = Oracle { witnesses: Witnesses::select(&[])?, ..Oracle::default() };
        let mut replayer = Replayer::new(oracle, tool.transpose()?, self.tool_timeout);
        let mut fates = Vec::new();
        for (path, text) in &files {
            let (fate, symptom) = match replayer.replay(text) {
                Ok(replayed) => replayed,
                Err(error) => {
                    Error::Message(format!("cannot replay {}: {error}", path.display())).report();
                    continue;
                }
            };
            fates.push(fate);
            if self.json {
                let (file, was) = (path.to_string_lossy(), Header::of(text).verdict().map(Verdict::name));
                let (verdict, detail) = (symptom.verdict.name(), symptom.detail);
                emit(&format!(
                    "{}\n",
                    json!({ "file": file, "status": fate.name(), "was": was, "verdict": verdict, "detail": detail })
                ))?;
            } else {
                let status = paint(fate.class(), format!("{:15}", fate.name().replace('-', " ")));
                let why = if fate == Fate::Inconclusive { format!(": {}", symptom.detail) } else { String::new() };
                let rest = printable(&format!("{} ({}{why})", path.display(), symptom.verdict));
                emit_line(&format!("{status} {rest}"))?;
            }
        }
        if !self.json {
            let count = |class| fates.iter().filter(|fate| fate.class() == class).count();
            let [failing, fixed, open] = [Class::Finding, Class::Clean, Class::Inconclusive].map(count);
            emit_line(&format!(
                "{}: {failing} failing, {fixed} fixed, {open} inconclusive",
                counted(files.len(), "finding")
            ))?;
        }
        let class = fates.iter().map(|fate| fate.class()).max().unwrap_or(Class::Inconclusive);
        if fates.len() < files.len() { Err(Error::Reported) } else { Ok(class) }
    }
}
