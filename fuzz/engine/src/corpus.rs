//! The user's own programs as the source of cases. A case is one of their functions after a few mutations, each kept
//! only if the function is still defined.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use loopcheck_interp::Options;
use loopcheck_ir::{Mapping, Module, Point, decode, parse};
use loopcheck_oracle::Oracle;
use loopcheck_oracle::suite::Chunk;
use rustc_hash::FxBuildHasher;

use crate::CampaignError;
use crate::campaign::read_programs;
use crate::generate::{Choices, Generated};
use crate::reduce::mutate;
use crate::specimen::{Specimen, extract, rename_symbols};

/// A function that takes longer would slow a campaign to a crawl.
const FUEL: u64 = 1_000_000;

const ATTEMPTS: [usize; 6] = [1, 2, 3, 4, 6, 9];

pub struct Corpus {
    functions: Vec<Specimen>,
    pub(crate) checksum: u64,
    /// What could not be used, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

fn limits() -> Options {
    Options { fuel: FUEL, max_elements: 1 << 22, ..Options::default() }
}

/// The function with what it needs, and an input.
fn specimen(module: &Module, name: &str) -> Result<Specimen, &'static str> {
    let mut module = extract(module, name);
    let entry = module.function(name).ok_or("it stands in a nested module")?;
    module.remove_attr(entry.0, "sym_visibility");
    let oracle = Oracle { limits: limits(), ..Oracle::default() };
    let input = oracle.defined_input(&module, entry).ok_or("no input was found on which it is defined and quick")?;
    let specimen = Specimen { module, entry: Some(entry), input, subject: None };
    let module = &specimen.module;
    // A declared function is known by its name, which must change for cases to share a module.
    let is_whole = module.functions().iter().all(|function| function.body(module).is_some());
    if specimen.is_plain() && is_whole {
        Ok(specimen)
    } else {
        Err("it needs more than functions with bodies and globals")
    }
}

impl Corpus {
    /// Reads a file, or the `.mlir` files in a folder, each in its `// -----` chunks.
    pub fn read(path: &Path) -> Result<Self, CampaignError> {
        let (mut functions, mut skipped) = (Vec::new(), Vec::new());
        for (file, bytes) in read_programs(path)? {
            let text = decode(&bytes).unwrap_or_else(|diagnostic| {
                skipped.push((file.clone(), diagnostic.message));
                String::new()
            });
            for chunk in Chunk::all(&text).into_iter().filter(|chunk| !chunk.expects_errors()) {
                let module = match parse(&chunk.in_place()) {
                    Ok(module) => module,
                    Err(diagnostic) => {
                        skipped.push((file.clone(), diagnostic.message));
                        continue;
                    }
                };
                for function in module.defined_functions() {
                    match specimen(&module, function.name(&module)) {
                        Ok(specimen) => functions.push(specimen),
                        Err(why) => skipped.push((file.clone(), format!("@{}: {why}", function.name(&module)))),
                    }
                }
            }
        }
        if functions.is_empty() {
            let first = skipped.first().map(|(file, why)| format!(", such as {}: {why}", file.display()));
            return Err(CampaignError::Read(
                path.into(),
                format!("it has no function that runs{}", first.unwrap_or_default()),
            ));
        }
        let checksum = FxBuildHasher.hash_one(functions.iter().map(Specimen::text).collect::<Vec<_>>());
        Ok(Self { functions, checksum, skipped })
    }

    pub fn functions(&self) -> usize {
        self.functions.len()
    }

    pub(crate) fn mutant(&self, choices: &mut Choices, module: &mut Module, name: &str) -> Generated {
        let mut specimen = self.functions[choices.seed() as usize % self.functions.len()].clone();
        let is_defined = |mutant: &Specimen| mutant.run(&limits()).is_some_and(|run| run.stop.is_none());
        for _ in 0..choices.pick(&ATTEMPTS) {
            specimen = mutate(&specimen, choices).filter(is_defined).unwrap_or(specimen);
        }
        let entry = specimen.entry.expect("it was read with one").name(&specimen.module).to_owned();
        rename_symbols(&mut specimen.module, |old| {
            Some(if old == entry { name.into() } else { format!("{name}_{old}") })
        });
        let from = &specimen.module;
        let mut copy = |op| module.import_op(from, op, Point::End(module.top()), &mut Mapping::default());
        let copies: Vec<_> = from.ops(from.top()).map(&mut copy).collect();
        let entry = copies.into_iter().find(|&op| module.symbol_name(op) == Some(name)).expect("the entry was copied");
        Generated { entry: loopcheck_ir::dialect::func::Func(entry), inputs: vec![specimen.input], script: None }
    }
}
