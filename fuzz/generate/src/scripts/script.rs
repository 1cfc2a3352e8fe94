//! A script in its parts, so that a failure can be put down to the part that causes it.

/// The type of a handle to any op.
pub(super) const HANDLE: &str = "!transform.any_op";

/// The ops that only find handles, and leave the program alone.
const FINDERS: [&str; 6] = [
    "transform.get_consumers_of_result",
    "transform.structured.match",
    "transform.get_operand",
    "transform.get_producer_of_operand",
    "transform.get_result",
    "transform.param.constant",
];

/// Transform ops that work on a function through the handle `%function`, one to a string.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The op under test.
    pub op: String,
    /// The ops that find its targets and make its input.
    pub(super) before: Vec<String>,
    pub(super) test: Option<String>,
    /// What the op under test does to any program. An op that applies patterns folds the program even if it has none.
    pub(super) idle: Option<String>,
}

fn op_name(line: &str) -> &str {
    line.split_whitespace().find(|word| word.starts_with("transform.")).unwrap_or_default()
}

fn changes_program(line: &&String) -> bool {
    !FINDERS.contains(&op_name(line))
}

impl Script {
    /// A script that does nothing, and counts as a test of `op`.
    pub fn empty(op: &str) -> Self {
        Self { op: op.into(), ..Self::default() }
    }

    /// The script with one op on each line of `text`, up to the first that is an `op`. `None` if none is.
    pub fn of_lines(op: &str, text: &str) -> Option<Self> {
        let test = text.lines().find(|line| op_name(line) == op)?;
        let before = text.lines().take_while(|&line| line != test).map(Into::into).collect();
        Some(Self { before, test: Some(test.into()), ..Self::empty(op) })
    }

    /// Whether other ops change the program before the op under test sees it.
    pub fn makes_its_input(&self) -> bool {
        self.before.iter().any(|line| changes_program(&line))
    }

    /// The script without the op under test. The op has changed a program if this gives another target.
    pub fn without_test(&self) -> Self {
        Self { test: None, ..self.clone() }
    }

    /// The shorter scripts that may show a failure of this one, shortest first. Each names the op that is at fault if
    /// it does. Ops that only find handles can cause nothing but a crash.
    pub fn prefixes(&self, is_crash: bool) -> Vec<Self> {
        let helpers: Vec<_> = self.before.iter().chain(&self.idle).cloned().collect();
        let prefix = |length: usize| {
            let (before, last) = (helpers[..length - 1].to_vec(), &helpers[length - 1]);
            let is_suspect = changes_program(&last) || is_crash && length == helpers.len();
            is_suspect.then(|| Self { before, test: Some(last.clone()), ..Self::empty(op_name(last)) })
        };
        (1..=helpers.len()).filter_map(prefix).collect()
    }

    /// The ops, for a sequence that suppresses failures. They do not consume `%function`.
    pub fn text(&self) -> String {
        let lines = |lines: &mut dyn Iterator<Item = &String>, indent: &str| -> String {
            lines.flat_map(|op| op.lines()).map(|line| format!("{indent}{line}\n")).collect()
        };
        let tested = &mut self.before.iter().chain(&self.test);
        match self.makes_its_input() {
            // If its input cannot be made, the op under test must not run on an empty handle.
            true => format!(
                "transform.sequence %function : {HANDLE} failures(propagate) {{\n^bb0(%unused: {HANDLE}):\n{}}}\n",
                lines(tested, "  ")
            ),
            false => lines(tested, ""),
        }
    }
}
