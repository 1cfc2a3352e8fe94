//! Takes flags from the RUN lines of a lit test. Each RUN line gives flags, or a reason for giving none.
//!
//! Nothing in a file is executed. The program that a line names is only looked at, and a flag that would make the
//! user's tool load code, start a program or write a file never reaches it.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::flags::{self, SplitFlags, is_opt, name_and_value};
use crate::help::Vocabulary;
use crate::lit::directives::{Directive, Keyword, directives};
use crate::lit::features::Features;
use crate::lit::shell::{self, Command};
use crate::lit::skip::{Malformed, NotRun};
use crate::lit::substitutions::{Definitions, PERCENT};
use crate::{Tool, unsafe_flags};

/// What one command of a RUN line gives.
#[derive(Debug)]
pub struct RunLine {
    pub line: usize,
    pub flags: Result<Vec<String>, NotRun>,
}

#[derive(Default)]
pub struct RunLines {
    pub commands: Vec<RunLine>,
    /// The value of `--split-input-file`, if a command gives it one.
    pub split_marker: Option<String>,
}

impl RunLines {
    /// Reads the RUN lines in the `text` of `file`, for `tool` to be run with their flags after its own.
    pub fn read(text: &str, file: &Path, tool: &Tool, features: &Features) -> Self {
        let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let has_own_passes = !tool.passes().is_empty();
        Reader { vocabulary: tool, folder: &folder.to_string_lossy(), has_own_passes, split_marker: None }
            .read(text, features)
    }
}

/// Why lit would not run the test, or expects it to fail.
fn obstacle(directives: &[Directive], features: &Features) -> Option<NotRun> {
    directives.iter().find_map(|Directive { keyword, line, text, is_open }| {
        let (is_obstacle_if, reason): (_, fn(String) -> NotRun) = match keyword {
            Keyword::Requires => (false, NotRun::Requires),
            Keyword::Unsupported => (true, NotRun::Unsupported),
            Keyword::Xfail => (true, NotRun::ExpectedToFail),
            _ => return None,
        };
        text.split(',').map(str::trim).filter(|condition| !condition.is_empty()).find_map(|condition| {
            let holds = if condition == "*" { Some(true) } else { features.satisfy(condition) };
            match holds {
                _ if *is_open => Some(NotRun::Malformed(*line, Malformed::Continuation)),
                None => Some(NotRun::Malformed(*line, Malformed::Condition)),
                Some(holds) => (holds == is_obstacle_if).then(|| reason(condition.into())),
            }
        })
    })
}

/// One `*-opt` command.
struct Stage {
    flags: Vec<String>,
    /// The file that it reads. `None` stands for the stage before it.
    input: Option<String>,
    writes_to_pipe: bool,
}

/// What a stage of a pipe hands to the next.
enum Stream<'c> {
    File,
    /// The file, after this program has run on it with these flags.
    Transformed(&'c str, Vec<String>),
    Other,
}

struct Reader<'a> {
    vocabulary: &'a dyn Vocabulary,
    folder: &'a str,
    has_own_passes: bool,
    split_marker: Option<String>,
}

impl Reader<'_> {
    fn read(mut self, text: &str, features: &Features) -> RunLines {
        let all = directives(text);
        let (script, after_end) =
            all.split_at(all.iter().position(|it| it.keyword == Keyword::End).unwrap_or(all.len()));
        let (mut obstacle, mut definitions) = (obstacle(script, features), Definitions::default());
        let (mut commands, mut first_lines) = (Vec::new(), FxHashMap::default());
        for &Directive { keyword, line, ref text, is_open } in script {
            let malformed = |how| NotRun::Malformed(line, how);
            let closed = if is_open { Err(Malformed::Continuation) } else { Ok(()) };
            match keyword {
                Keyword::Define | Keyword::Redefine => {
                    obstacle = obstacle.or(closed.and_then(|()| definitions.add(text)).err().map(malformed));
                }
                Keyword::Run => {
                    let expanded = closed.and_then(|()| definitions.expand(text, features));
                    let results = match (&obstacle, expanded.and_then(|it| shell::pipes(&it).ok_or(Malformed::Quote))) {
                        (Some(reason), _) => vec![Err(reason.clone())],
                        (None, Err(how)) => vec![Err(malformed(how))],
                        (None, Ok(pipes)) => self.line(text, &pipes),
                    };
                    for flags in results {
                        let flags = flags.and_then(|flags| match first_lines.get(&flags) {
                            Some(&first) => Err(NotRun::SameAs(first)),
                            None => Ok(flags),
                        });
                        first_lines.extend(flags.iter().map(|flags| (flags.clone(), line)));
                        commands.push(RunLine { line, flags });
                    }
                }
                _ => {}
            }
        }
        let ignored = after_end.iter().filter(|it| it.keyword == Keyword::Run);
        commands.extend(ignored.map(|it| RunLine { line: it.line, flags: Err(NotRun::AfterEnd(after_end[0].line)) }));
        RunLines { commands, split_marker: self.split_marker }
    }

    /// At least one result for the RUN line `text`, which has these pipes.
    fn line(&mut self, text: &str, pipes: &[Vec<Command>]) -> Vec<Result<Vec<String>, NotRun>> {
        let results: Vec<_> = pipes.iter().flat_map(|pipe| self.pipe(pipe)).collect();
        if !results.is_empty() {
            return results;
        }
        let mut programs = pipes.iter().flatten().filter_map(|command| command.words.first());
        vec![Err(match programs.find(|program| program.starts_with('%')) {
            Some(program) => NotRun::Substitution(program.clone()),
            None if text.contains("%if ") && text.split_whitespace().any(is_opt) => NotRun::BranchNotTaken,
            None => NotRun::NoTool,
        })]
    }

    /// Stages that feed each other are joined into one set of flags. Each other `*-opt` stage gives a reason.
    fn pipe(&mut self, pipe: &[Command]) -> Vec<Result<Vec<String>, NotRun>> {
        let (mut results, mut stream) = (Vec::new(), Stream::Other);
        for command in pipe {
            let before = std::mem::replace(&mut stream, Stream::Other);
            let Some((program, arguments)) = command.words.split_first() else { continue };
            if !is_opt(program) {
                let files: Vec<_> = arguments.iter().chain(&command.input).collect();
                let copies_file = files == ["%s"] || files.is_empty() && matches!(before, Stream::File);
                if program == "cat" && copies_file && !command.is_redirected {
                    stream = Stream::File;
                }
                continue;
            }
            let stage = if command.is_negated { Err(NotRun::Negated) } else { self.stage(command) };
            let flags = stage.and_then(|Stage { flags, input, writes_to_pipe }| {
                let flags = match (input.as_deref(), before) {
                    (Some("%s"), _) | (None, Stream::File) => flags,
                    (None, Stream::Transformed(earlier_program, earlier)) => {
                        match self.join(&earlier, &flags).filter(|_| earlier_program == program) {
                            Some(joined) => {
                                results.pop();
                                joined
                            }
                            None if self.has_passes(&earlier) => return Err(NotRun::LaterStage),
                            None => flags,
                        }
                    }
                    _ => return Err(NotRun::OtherInput),
                };
                if writes_to_pipe {
                    stream = Stream::Transformed(program, flags.clone());
                }
                Ok(flags)
            });
            results.push(flags);
        }
        let with_pass = |flags: Vec<String>| match self.has_own_passes || self.has_passes(&flags) {
            true => Ok(flags),
            false => Err(NotRun::NoPass),
        };
        results.into_iter().map(|flags| flags.and_then(with_pass)).collect()
    }

    fn has_passes(&self, flags: &[String]) -> bool {
        !flags::split(flags, self.vocabulary).passes.is_empty()
    }

    /// The flags of one run that does what two stages do. A tool takes either a pipeline or single passes, and each
    /// setting only once.
    fn join(&self, first: &[String], second: &[String]) -> Option<Vec<String>> {
        let (mut passes, mut settings) = (Vec::new(), Vec::<String>::new());
        for SplitFlags { passes: more, before, after } in [first, second].map(|it| flags::split(it, self.vocabulary)) {
            passes.extend(more);
            for setting in before.into_iter().chain(after) {
                match settings.iter().find(|known| name_and_value(known).0 == name_and_value(&setting).0) {
                    Some(known) if name_and_value(known) != name_and_value(&setting) => return None,
                    Some(_) => {}
                    None => settings.push(setting),
                }
            }
        }
        let has_one_root = passes.windows(2).all(|pair| pair[0].anchors.first() == pair[1].anchors.first());
        has_one_root.then(|| [settings, flags::of_passes(&passes, self.vocabulary)].concat())
    }

    fn stage(&mut self, command: &Command) -> Result<Stage, NotRun> {
        let mut stage = Stage { flags: Vec::new(), input: None, writes_to_pipe: !command.is_redirected };
        let mut words = command.words[1..].iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (name, value) = name_and_value(word);
            if name.is_empty() {
                continue;
            } else if !word.starts_with('-') {
                if word.starts_with('@') || stage.input.replace(word.into()).is_some() {
                    let is_substitution = word.starts_with("%{");
                    return Err(if is_substitution { NotRun::Substitution } else { NotRun::NoFlag }(word.into()));
                }
            } else if name == "o" {
                stage.writes_to_pipe &= value.or_else(|| words.next()) == Some("-");
            } else {
                let takes_next =
                    value.is_none() && (flags::is_pipeline(name) || !flags::is_pass(name, self.vocabulary));
                let next = words.next_if(|next| takes_next && !next.starts_with(['-', '%', '@']));
                let flag = next.map_or(word.into(), |next| format!("{word}={next}"));
                stage.flags.extend(self.usable(&flag)?);
            }
        }
        if let Some(word) = stage.input.as_ref().filter(|word| word.starts_with("%{")) {
            return Err(NotRun::Substitution(word.clone()));
        }
        stage.input = stage.input.or(command.input.clone());
        Ok(stage)
    }

    /// The flag as the tool gets it. `None` if it only changes how the tool reads, prints or reports.
    fn usable(&mut self, flag: &str) -> Result<Option<String>, NotRun> {
        let (name, value) = name_and_value(flag);
        if name == "split-input-file" && value.is_some_and(|marker| !marker.is_empty()) {
            self.split_marker = value.map(Into::into);
        }
        if flags::is_presentation(name, self.vocabulary) {
            Ok(None)
        } else if let Some(name) = unsafe_flags::unsafe_part(flag, self.vocabulary) {
            Err(NotRun::Unsafe(name.into()))
        } else if flag.replace("%S", "").contains('%') {
            Err(NotRun::Substitution(flag.into()))
        } else {
            Ok(Some(flag.replace("%S", self.folder).replace(PERCENT, "%")))
        }
    }
}

#[cfg(test)]
mod tests;
