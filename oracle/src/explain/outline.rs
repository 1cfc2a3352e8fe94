//! Where the ops of a program stand in their functions, and what its parameters are called.
//!
//! A finding shows one function in several texts, and each starts it on another line. So lines are counted from the
//! function's first one.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{Location, Module, OpKind};

#[derive(Default)]
pub struct Outline {
    /// The name and the first line of each function.
    functions: Vec<(String, u32)>,
    /// Each parsed op in a function, with the index of that function.
    ops: Vec<(Location, usize)>,
    parameters: Vec<Option<String>>,
}

impl Outline {
    pub(super) fn new(module: &Module, entry: Func) -> Self {
        let parameters = entry.body(module).map_or(&[][..], |body| module.arguments(body));
        let parameters = parameters.iter().map(|&it| module.value_name(it).map(Into::into)).collect();
        let mut outline = Self { parameters, ..Self::default() };
        let is_parsed_function = |op| {
            matches!(module.kind(op), OpKind::Func | OpKind::LlvmFunc | OpKind::GpuFunc)
                && module.location(op) != Location::UNKNOWN
        };
        for function in module.find_all(module.root(), is_parsed_function) {
            let index = outline.functions.len();
            let name = module.symbol_name(function).unwrap_or_default();
            outline.functions.push((name.into(), module.location(function).line));
            module.walk(function, &mut |op| outline.ops.push((module.location(op), index)));
        }
        outline
    }

    /// The function of the op at `location`, and the op's line in it. The function's signature is on line 1.
    pub fn line(&self, location: Location) -> Option<(&str, u32)> {
        let &(_, index) = self.ops.iter().find(|(at, _)| *at == location)?;
        let (name, first) = &self.functions[index];
        Some((name, location.line.checked_sub(*first)? + 1))
    }

    /// The name of a parameter of the entry function, without the `%`.
    pub fn parameter(&self, position: usize) -> Option<&str> {
        self.parameters.get(position)?.as_deref()
    }
}
