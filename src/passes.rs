use loopcheck_oracle::Class;
use loopcheck_transforms::{OptionKind, registry};

use crate::terminal::{Error, emit};

pub fn execute() -> Result<Class, Error> {
    let mut text = String::new();
    for pass in registry() {
        text += &format!("{}\n    {}\n", pass.name, pass.summary);
        for option in pass.all_options() {
            let (value, default) = match option.kind {
                OptionKind::Flag => ("", option.default.trim_start_matches("false")),
                OptionKind::Int { .. } => ("=N", option.default),
                OptionKind::List { .. } | OptionKind::Permutation { .. } => ("=N,...", option.default),
            };
            let default = if default.is_empty() { String::new() } else { format!(" [default: {default}]") };
            text += &format!("    {:28} {}{default}\n", format!("{}{value}", option.name), option.help);
        }
    }
    emit(&text).map(|()| Class::Clean)
}
