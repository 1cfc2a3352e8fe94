//! Decides whether the interpreter understands all the attributes of an op. If it does not, the op is unsupported.
//!
//! A discardable attribute is ignored, because any pass may drop it. The exceptions are a module's data layout, the
//! attributes in `promises`, and the names in [`NEVER_DISCARDABLE`].

mod llvm;
mod table;
mod tosa;

use std::sync::LazyLock;

use loopcheck_ir::{Attr, Module, OpId, OpKind};
use rustc_hash::FxHashMap;

use self::table::{NEVER_DISCARDABLE, ROWS};
use crate::fault::{Fallible, unsupported};

/// What the interpreter does about one attribute of an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Treatment {
    Read,
    /// The attribute cannot change what a run does, for this reason.
    Meaningless(&'static str),
    /// An op that has the attribute stops the run.
    Unsupported,
}

type Treatments = Vec<(&'static str, Treatment)>;

/// The attributes that ops of this kind can have, each with its treatment.
pub fn attribute_treatments(kind: OpKind) -> &'static [(&'static str, Treatment)] {
    static BY_KIND: LazyLock<FxHashMap<OpKind, Treatments>> = LazyLock::new(|| {
        let mut by_kind = FxHashMap::<_, Treatments>::default();
        for &(ops, attributes, treatment) in [ROWS, llvm::ROWS, tosa::ROWS].into_iter().flatten() {
            let mut dialect = "";
            for op in ops.split_whitespace() {
                let (prefix, name) = op.split_once('.').unwrap_or((dialect, op));
                dialect = prefix;
                let treatments = by_kind.entry(OpKind::from_name(&format!("{dialect}.{name}"))).or_default();
                treatments.extend(attributes.split_whitespace().map(|attribute| (attribute, treatment)));
            }
        }
        by_kind
    });
    BY_KIND.get(&kind).map_or(&[], Vec::as_slice)
}

/// Whether a data layout asks for big-endian memory, or for an `index` that is not 64 bits wide.
fn is_foreign_layout(layout: &Attr) -> bool {
    let Attr::Opaque(text) = layout else { return false };
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| pair == ["endianness", "big"] || pair[0] == "index" && pair[1] != "64")
}

/// The name of an attribute of `op` whose meaning the interpreter cannot honour, if it has one.
pub(crate) fn unsupported_attribute(module: &Module, op: OpId) -> Option<&'static str> {
    let (kind, attrs) = (module.kind(op), module.attrs(op));
    if attrs.is_empty() || matches!(kind, OpKind::Other(_)) {
        return None;
    }
    let known = attribute_treatments(kind);
    let treatment = |name| known.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
    let attribute = attrs.iter().find(|attr| match treatment(attr.name) {
        Some(treatment) => treatment == Treatment::Unsupported,
        None if attr.name == "dlti.dl_spec" => is_foreign_layout(&attr.value),
        // A conversion may leave this on an `llvm` op, whose own flags have another name. Translation drops it.
        None if attr.name == "fastmath" && kind.name().starts_with("llvm.") => false,
        None => NEVER_DISCARDABLE.contains(&attr.name),
    });
    let mut properties = module.unknown_properties(op).iter();
    let property = properties.find(|attr| !matches!(treatment(attr.name), Some(Treatment::Meaningless(_))));
    attribute.or(property).map(|attr| attr.name)
}

pub(crate) fn require_supported_attributes(module: &Module, op: OpId) -> Fallible {
    match unsupported_attribute(module, op) {
        Some(name) => Err(unsupported(format!("the attribute `{name}` of {}", module.kind(op).name()))),
        None => Ok(()),
    }
}
