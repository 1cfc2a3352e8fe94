//! The user's own programs as the source of cases. A case is one of their functions after a few mutations, each kept
//! only if the function is still defined.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use loopcheck_driver::lit::Chunk;
use loopcheck_generate::{Choices, Generated};
use loopcheck_interp::{Execution, Options, Scalar, Value};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::program::{extract_function, rename_symbols};
use loopcheck_ir::{Diagnostic, Mapping, Module, ParseOptions, Point, PrintOptions, decode, parse_with, print};
use loopcheck_oracle::Oracle;
use loopcheck_reduce::TestCase;
use rustc_hash::FxBuildHasher;

use super::mutate::{Wishes, mutate};
use crate::error::CampaignError;
use crate::store::read_programs;

/// A function that takes longer would slow a campaign to a crawl.
const FUEL: u64 = 1_000_000;

/// Each case draws from these how many mutations it tries.
const ATTEMPTS: [usize; 6] = [1, 2, 3, 4, 6, 9];

pub struct Corpus {
    functions: Vec<TestCase>,
    pub(crate) checksum: u64,
    pub skipped: Vec<Skipped>,
}

/// A file, a chunk or a function that cannot be used.
#[derive(Clone, Debug)]
pub struct Skipped {
    pub file: PathBuf,
    pub function: Option<String>,
    pub reason: SkipReason,
}

#[derive(Clone, Debug)]
pub enum SkipReason {
    Invalid(Box<Diagnostic>),
    InNestedModule,
    /// No input was found on which the function is defined and ends within the fuel.
    NoInput,
    /// The function needs more than other functions with bodies, and globals.
    NotSelfContained,
}

fn limits() -> Options {
    Options { fuel: FUEL, max_elements: 1 << 22, ..Options::default() }
}

fn has_poison(run: &Execution) -> bool {
    let is_poison = |value: &Value| match value {
        Value::Scalar(scalar) => scalar.is_poison(),
        Value::Array(cells) => cells.iter().copied().any(Scalar::is_poison),
    };
    let arrays = run.buffers.iter().flatten().chain(run.globals.iter().map(|global| &global.contents));
    run.results.iter().any(is_poison) || arrays.flatten().copied().any(Scalar::is_poison)
}

/// The function with the symbols that it needs, and an input.
fn test_case(module: &Module, name: &str) -> Result<TestCase, SkipReason> {
    let mut module = extract_function(module, name);
    let entry = module.function(name).ok_or(SkipReason::InNestedModule)?;
    module.remove_attr(entry.0, "sym_visibility");
    let oracle = Oracle { limits: limits(), ..Oracle::default() };
    let input = oracle.defined_input(&module, entry).ok_or(SkipReason::NoInput)?;
    let case = TestCase { module, entry: Some(entry), input, passes: Vec::new() };
    let module = &case.module;
    // Cases can share a module only if their symbols are renamed, and a declared function must keep its name.
    let has_all_bodies = module.functions().iter().all(|function| function.body(module).is_some());
    if case.can_share_a_module() && has_all_bodies { Ok(case) } else { Err(SkipReason::NotSelfContained) }
}

impl Corpus {
    /// Reads a file, or the `.mlir` files in a folder, each in its `// -----` chunks. The inner error says that no
    /// function can be used, and holds the first part that was skipped.
    pub fn read(path: &Path) -> Result<Result<Self, Option<Skipped>>, CampaignError> {
        let (mut functions, mut skipped) = (Vec::new(), Vec::new());
        for (file, bytes) in read_programs(path)? {
            let invalid = |diagnostic: Diagnostic| Skipped {
                file: file.clone(),
                function: None,
                reason: SkipReason::Invalid(diagnostic.into()),
            };
            let text = decode(&bytes).unwrap_or_else(|diagnostic| {
                skipped.push(invalid(diagnostic));
                String::new()
            });
            for chunk in Chunk::all(&text).into_iter().filter(|chunk| !chunk.expects_errors()) {
                let module = match parse_with(
                    chunk.text,
                    &ParseOptions { first_line: chunk.line as u32, ..ParseOptions::default() },
                ) {
                    Ok(module) => module,
                    Err(diagnostic) => {
                        skipped.push(invalid(diagnostic));
                        continue;
                    }
                };
                for function in module.defined_functions() {
                    let name = function.name(&module);
                    match test_case(&module, name) {
                        Ok(case) => functions.push(case),
                        Err(reason) => {
                            skipped.push(Skipped { file: file.clone(), function: Some(name.into()), reason })
                        }
                    }
                }
            }
        }
        if functions.is_empty() {
            return Ok(Err(skipped.into_iter().next()));
        }
        let checksum = FxBuildHasher
            .hash_one(functions.iter().map(|it| print(&it.module, &PrintOptions::default())).collect::<Vec<_>>());
        Ok(Ok(Self { functions, checksum, skipped }))
    }

    pub fn functions(&self) -> usize {
        self.functions.len()
    }

    pub(super) fn mutant(&self, choices: &mut Choices, module: &mut Module, name: &str, wishes: Wishes) -> Generated {
        let mut case = self.functions[choices.seed() as usize % self.functions.len()].clone();
        // An output that is poison is not compared, so a mutation must not bring the first one.
        let had_poison = case.run(&limits()).is_some_and(|run| has_poison(&run));
        let is_defined = |mutant: &TestCase| {
            mutant.run(&limits()).is_some_and(|run| run.stop.is_none() && (had_poison || !has_poison(&run)))
        };
        for _ in 0..choices.pick(&ATTEMPTS) {
            case = mutate(&case, choices, wishes).filter(is_defined).unwrap_or(case);
        }
        let entry = case.entry.expect("it was read with one").name(&case.module).to_owned();
        rename_symbols(&mut case.module, |old| Some(if old == entry { name.into() } else { format!("{name}_{old}") }));
        let from = &case.module;
        let mut copy = |op| module.import_op(from, op, Point::End(module.top()), &mut Mapping::default());
        let copies: Vec<_> = from.ops(from.top()).map(&mut copy).collect();
        let entry = copies.into_iter().find(|&op| module.symbol_name(op) == Some(name)).expect("the entry was copied");
        Generated { entry: Func(entry), inputs: vec![case.input], largest_size: 0, script: None }
    }
}
