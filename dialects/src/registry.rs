//! Finds the description of an op or a type: the user's, or else one that is built in.

use std::sync::{Arc, LazyLock};

use loopcheck_ir::{Module, OpKind};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::description::{Invalid, Meaning, OpDescription, Table, TypeDescription};

/// Upstream's dialects. `test` is left out, since it also accepts ops that it does not define.
const UPSTREAM: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf complex dlti \
    emitc func gpu index irdl linalg llvm math memref mesh ml_program mpi nvgpu nvvm omp pdl pdl_interp polynomial ptr \
    quant rocdl scf shape shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86 x86vector xegpu xevm";

/// Whether the op of this name belongs to one of upstream's dialects.
pub fn is_upstream(name: &str) -> bool {
    UPSTREAM.split(' ').any(|dialect| name.split('.').next() == Some(dialect))
}

/// The descriptions of one file.
#[derive(Debug)]
struct Layer {
    ops: FxHashMap<String, Vec<OpDescription>>,
    types: FxHashMap<String, TypeDescription>,
}

static BUILT_IN: LazyLock<[Layer; 3]> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        ops: Table,
        #[serde(default)]
        types: Table,
    }
    let texts = [include_str!("../iree.toml"), include_str!("../heir.toml"), include_str!("../xdsl.toml")];
    texts.map(|text| {
        let File { ops, types } = toml::from_str(text).expect("a built-in file is TOML");
        Layer::read(&ops, &types).expect("a built-in description is valid")
    })
});

impl Layer {
    fn read(ops: &Table, types: &Table) -> Result<Self, Invalid> {
        fn all<T>(
            table: &Table,
            read: fn(&str, &toml::Value) -> Result<T, String>,
        ) -> Result<FxHashMap<String, T>, Invalid> {
            let one = |(name, value): (&String, &toml::Spanned<_>)| match read(name, value.get_ref()) {
                Ok(description) => Ok((name.clone(), description)),
                Err(message) => Err(Invalid { span: value.span(), message }),
            };
            table.iter().map(one).collect()
        }
        Ok(Self { ops: all(ops, OpDescription::read_all)?, types: all(types, TypeDescription::read)? })
    }
}

/// The entry for `a.b.c`, or else that for `a.b.*`, or else that for `a.*`.
fn find<'t, T>(table: &'t FxHashMap<String, T>, name: &str) -> Option<&'t T> {
    let by_prefix = || name.rmatch_indices('.').find_map(|(dot, _)| table.get(&format!("{}.*", &name[..dot])));
    table.get(name).or_else(by_prefix)
}

/// By default there are the built-in descriptions.
#[derive(Clone, Default, Debug)]
pub struct Dialects {
    /// Each overrides those before it.
    layers: Vec<Arc<Layer>>,
}

impl Dialects {
    /// Adds the tables of a user's file.
    pub fn add(&mut self, ops: &Table, types: &Table) -> Result<(), Invalid> {
        self.layers.push(Layer::read(ops, types)?.into());
        Ok(())
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().rev().map(|it| &**it).chain(&*BUILT_IN)
    }

    pub(crate) fn of_op(&self, name: &str) -> &[OpDescription] {
        self.layers().find_map(|layer| find(&layer.ops, name)).map_or(&[], Vec::as_slice)
    }

    /// `text` is that of a type or an attribute, with its parameters.
    pub(crate) fn of_type(&self, text: &str) -> TypeDescription {
        let name = text.split('<').next().unwrap_or(text);
        self.layers().find_map(|layer| find(&layer.types, name)).map_or(TypeDescription::Unknown, |it| *it)
    }

    /// Whether the op of this name only stands for some work, so that each run of it is an event.
    pub fn is_placeholder(&self, name: &str) -> bool {
        self.of_op(name).iter().any(|it| it.meaning == Meaning::Placeholder)
    }

    /// The flags that lower the first op of `modules` which is described by such flags.
    pub fn lowering(&self, modules: [&Module; 2]) -> Option<&[String]> {
        let of_kind = |kind| {
            let OpKind::Other(name) = kind else { return None };
            self.of_op(&name)
                .iter()
                .find_map(|it| if let Meaning::Lowered(it) = &it.meaning { Some(&it[..]) } else { None })
        };
        let mut flags = None;
        for module in modules {
            module.walk(module.root(), &mut |op| flags = flags.or_else(|| of_kind(module.kind(op))));
        }
        flags
    }
}
