//! Reads a tool's `--help`, to learn which of its flags are passes and what values they take.

use std::collections::{BTreeMap, BTreeSet};

use crate::spelling::{PASSES, Spelling};

/// The passes that a tool has, each with the names of its options.
pub type PassListing = BTreeMap<String, BTreeSet<String>>;

/// What a setting, or an option of a pass, takes after `=`. A later kind can do more harm.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Takes {
    Number,
    Nothing,
    Text,
    Path,
}

#[derive(Default, Debug)]
pub(crate) struct Help {
    pub passes: PassListing,
    /// The names of all flags that are not passes.
    pub flags: BTreeSet<String>,
    /// This is empty unless the text shows which flags are passes.
    pub settings: BTreeMap<String, Takes>,
    /// The options of all passes. Where passes share a name, this has the kind that can do most harm.
    pub options: BTreeMap<String, Takes>,
}

/// What is known of the flags of one tool.
pub(crate) trait Vocabulary {
    fn help(&self) -> &Help;

    /// `None` if the tool does not list `name` as a setting.
    fn setting(&self, name: &str) -> Option<Takes> {
        self.help().settings.get(name).copied()
    }

    fn spelling(&self) -> Spelling {
        Spelling::of(self.help())
    }

    fn lists_pass(&self, name: &str) -> bool {
        self.help().passes.contains_key(name)
    }
}

impl Vocabulary for Help {
    fn help(&self) -> &Help {
        self
    }
}

fn takes(placeholder: &str) -> Takes {
    match placeholder.trim_matches(['[', ']', '=', '<', '>']) {
        "" => Takes::Nothing,
        "int" | "uint" | "long" | "ulong" | "number" => Takes::Number,
        name if ["file", "path", "dir"].iter().any(|word| name.contains(word)) => Takes::Path,
        _ => Takes::Text,
    }
}

impl Help {
    pub fn parse(text: &str) -> Self {
        if text.starts_with("usage: ") { Self::of_argparse(text) } else { Self::of_llvm(text) }
    }

    /// An entry starts like `  -p LIST, --passes LIST`. The entry for passes ends with their names, after a colon.
    fn of_argparse(text: &str) -> Self {
        let mut help = Self::default();
        for entry in text.split("\n  -").skip(1) {
            let head = entry.split('\n').next().and_then(|line| line.split("  ").next()).unwrap_or_default();
            let placeholder = head.rsplit(", ").next().and_then(|it| it.split_once(' ')).map_or("", |it| it.1);
            let names = head.split(", ").filter_map(|it| it.trim_start_matches('-').split(' ').next());
            for name in names {
                help.flags.insert(name.into());
                help.settings.insert(name.into(), takes(&placeholder.to_lowercase()));
                // Long names are broken anywhere, so the lines are joined with nothing between them.
                if let Some((_, list)) = entry.rsplit_once(':').filter(|_| name == PASSES) {
                    let list: String = list.split_whitespace().collect();
                    help.passes.extend(list.split(',').map(|pass| (pass.into(), BTreeSet::new())));
                }
            }
        }
        if !help.flags.contains(PASSES) {
            help.settings.clear();
        }
        help
    }

    /// A setting is indented by two, a pass further, and an option further than its pass.
    fn of_llvm(text: &str) -> Self {
        let is_heading = |line: &str| matches!(line.trim(), "Passes:" | "Pass Pipelines:");
        let has_section = text.lines().any(is_heading);
        let (mut help, mut is_in_section, mut current) = (Self::default(), false, None);
        for line in text.lines() {
            is_in_section |= is_heading(line);
            let depth = line.len() - line.trim_start().len();
            let Some(flag) = line.trim_start().strip_prefix("--").and_then(|rest| rest.split(' ').next()) else {
                continue;
            };
            let (name, placeholder) = flag.split_at(flag.find(['=', '[']).unwrap_or(flag.len()));
            is_in_section &= depth > 2;
            help.flags.extend((depth <= 2).then(|| name.into()));
            match current {
                _ if has_section && !is_in_section => _ = help.settings.insert(name.into(), takes(placeholder)),
                _ if depth <= 2 => current = None,
                Some((pass, outer)) if depth > outer => {
                    help.passes.entry(String::from(pass)).or_default().insert(name.into());
                    let known = help.options.entry(name.into()).or_insert(Takes::Number);
                    *known = takes(placeholder).max(*known);
                }
                _ => {
                    help.passes.entry(name.into()).or_default();
                    current = Some((name, depth));
                }
            }
        }
        help
    }
}
