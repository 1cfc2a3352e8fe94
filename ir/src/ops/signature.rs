//! A small language for the operands, results, attributes and regions of an op, and the checks that follow from them.
//! For example, `arith.andi` has the signature `lhs:int rhs=lhs -> result=lhs`.
//!
//! A signature is a list of words:
//! - `name:class=rule` is a group of operands, or of results after `->`. `name*` has any length and `name?` at
//!   most one. The rule, which also lets the parser infer the type, is `other`, `element.other` or `bool.other`.
//! - `#name:kind` is an attribute, and `#name?:kind` an optional one. The parser fills in an absent
//!   attribute that has `=default`. It does not fill in one that has `~default`, but treats that value as absent.
//! - `{terminator}` is a region of one block, and `{?terminator}` of at most one. `{-}` has one block with no
//!   terminator, `{*}` any number of blocks and `{+}` at least one. `...` repeats the last region.
//! - `^2` or `^*` counts successors, `in:a,b` lists the allowed parents, and `isolated` and `scope` are
//!   MLIR's `IsolatedFromAbove` and `AffineScope`.

use smallvec::SmallVec;

use super::keywords::Keywords;
use super::{Checked, Op, PROPERTIES, SEGMENTS, Syntax};
use crate::dialect::linalg::NamedOp;
use crate::{Attr, Module, OpKind, OpState, SymbolTable, Type, ValueId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arity {
    One,
    Optional,
    Any,
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Free,
    Exact(Type),
    /// The type is computed from that of another group, which is given by its index in `Spec::groups`.
    From(usize, fn(Type) -> Type),
}

/// A constraint on a type: its test, and its description for messages.
type Class = (fn(Type) -> bool, &'static str);

#[derive(Clone)]
pub(super) struct Group {
    pub name: &'static str,
    pub arity: Arity,
    class: Option<Class>,
    pub rule: Rule,
}

#[derive(Clone, Copy)]
pub(super) enum AttrKind {
    Unit,
    Int(Type),
    IntArray(u32),
    /// A string that is written as `@name`.
    Name,
    /// An enum keyword that is written bare, as in `x`.
    Word(&'static Keywords),
    /// An enum keyword that is written in angle brackets, as in `<x>`.
    Angled(&'static Keywords),
    /// A keyword in custom form, and its position in generic form.
    Numbered(&'static Keywords),
    /// An attribute that is written as in generic form. The function tests a value. The byte is the first character of
    /// its text, by which the parser tells whether an optional one is present.
    Plain(fn(&Attr) -> bool, u8),
}

#[derive(Clone)]
pub(super) struct AttrSpec {
    pub name: &'static str,
    pub kind: AttrKind,
    required: bool,
    pub default: Option<Attr>,
    filled: bool,
    pub in_format: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blocks {
    One(OpKind),
    AtMostOne(OpKind),
    Unterminated,
    Any,
    AtLeastOne,
}

#[derive(Clone)]
pub(crate) struct Spec {
    pub kind: OpKind,
    pub syntax: Syntax,
    pub isolated: bool,
    pub affine_scope: bool,
    pub symbol_rules: Option<fn(Op, &SymbolTable) -> Checked>,
    pub(super) rules: Option<fn(Op) -> Checked>,
    pub(super) infer: Option<fn(&mut Module, &mut OpState) -> Option<()>>,
    /// The operand groups, followed by the result groups.
    pub(super) groups: Vec<Group>,
    pub(super) operand_groups: usize,
    pub segmented: bool,
    pub(super) attrs: Vec<AttrSpec>,
    pub(super) regions: Vec<Blocks>,
    pub(super) last_region_repeats: bool,
    pub(super) successors: Option<usize>,
    pub(super) parents: Vec<OpKind>,
}

fn class(name: &str) -> Class {
    fn scalar_type(ty: Type) -> Type {
        if ty.as_memref().is_some() { ty } else { ty.element() }
    }
    match name {
        "int" => (|ty| matches!(scalar_type(ty), Type::Int(_) | Type::Index), "signless integers or indices"),
        "float" => (|ty| super::arith::float_width(scalar_type(ty)).is_some(), "floats"),
        "bool" => (|ty| scalar_type(ty) == Type::I1, "i1"),
        "counter" => (|ty| matches!(ty, Type::Int(_) | Type::Index), "a signless integer or an index"),
        "memref" => (|ty| ty.as_memref().is_some() && ty.rank().is_some(), "a ranked memref"),
        "tensor" => (|ty| ty.as_tensor().is_some() && ty.rank().is_some(), "a ranked tensor"),
        "any-memref" => (|ty| matches!(ty, Type::MemRef(_) | Type::Opaque(_)), "a memref"),
        "any-tensor" => (|ty| matches!(ty, Type::Tensor(_) | Type::Opaque(_)), "a tensor"),
        "vector" => (|ty| ty.as_vector().is_some(), "a vector"),
        "mask" => (|ty| ty.as_vector().is_some() && ty.element() == Type::I1, "a vector of i1"),
        "ranked" => (|ty| ty.rank().is_some() && ty.as_vector().is_none(), "a ranked memref or tensor"),
        "opaque" => (|ty| matches!(ty, Type::Opaque(_)), "a dialect's type"),
        "pointer" => (|ty| matches!(ty, Type::Pointer(_)), "a pointer"),
        "pointers" => (|ty| matches!(scalar_type(ty), Type::Pointer(_)), "pointers"),
        "aggregate" => (|ty| ty.as_aggregate().is_some(), "a struct or an array"),
        _ => unreachable!("no class is called {name}"),
    }
}

fn exact(name: &str) -> Option<Type> {
    match name {
        "index" => Some(Type::Index),
        "token" => Some(Type::opaque("!gpu.async.token")),
        _ => name.strip_prefix('i')?.parse().ok().map(Type::Int),
    }
}

impl AttrSpec {
    fn new(word: &'static str) -> Self {
        let (word, default) =
            word.split_once(['=', '~']).map_or((word, None), |(head, tail)| (head, Some((tail, word))));
        let (name, kind) = word.split_once(':').expect("an attribute has a kind");
        let keywords = |name| Keywords::named(name).expect("a known enum");
        let kind = match kind.split_once('/').unwrap_or((kind, "")) {
            ("unit", _) => AttrKind::Unit,
            ("ints", _) => AttrKind::IntArray(64),
            ("ints32", _) => AttrKind::IntArray(32),
            ("name", _) => AttrKind::Name,
            ("word", name) => AttrKind::Word(keywords(name)),
            ("angled", name) => AttrKind::Angled(keywords(name)),
            ("numbered", name) => AttrKind::Numbered(keywords(name)),
            ("string", _) => AttrKind::Plain(|attr| matches!(attr, Attr::String(_) | Attr::Opaque(_)), b'"'),
            ("symbol", _) => AttrKind::Plain(|attr| attr.as_symbol().is_some(), b'@'),
            ("type", _) => AttrKind::Plain(|attr| attr.as_type().is_some(), 0),
            ("signature", _) => AttrKind::Plain(|attr| attr.as_signature().is_some(), 0),
            ("map", _) => AttrKind::Plain(|attr| attr.as_map().is_some(), 0),
            ("set", _) => AttrKind::Plain(|attr| attr.as_set().is_some(), 0),
            ("array", _) => AttrKind::Plain(|attr| attr.as_array().is_some(), b'['),
            ("any", _) => AttrKind::Plain(|_| true, 0),
            (other, _) => AttrKind::Int(exact(other).expect("a known kind of attribute")),
        };
        let value = default.map(|(text, _)| match kind {
            AttrKind::Word(keywords) | AttrKind::Angled(keywords) => Attr::Enum(keywords.name, text),
            AttrKind::Int(ty) => Attr::int(text.parse().expect("a number"), ty),
            _ => crate::text::parser::Parser::constant(text),
        });
        let required = !name.ends_with('?') && default.is_none() && !matches!(kind, AttrKind::Unit);
        let filled = default.is_some_and(|(_, word)| word.contains('='));
        Self { name: name.trim_end_matches('?'), kind, required, default: value, filled, in_format: false }
    }

    fn admits(&self, attr: &Attr) -> bool {
        match (self.kind, attr) {
            (AttrKind::Unit, Attr::Unit) | (AttrKind::Name, Attr::String(_)) => true,
            (AttrKind::Int(ty), Attr::Int(_, actual)) => ty == *actual,
            (AttrKind::IntArray(width), Attr::IntArray(actual, _)) => width == *actual,
            (AttrKind::Word(keywords) | AttrKind::Angled(keywords), Attr::Enum(name, body)) => {
                keywords.name == *name && (keywords.are_flags() || keywords.members.contains(body))
            }
            (AttrKind::Numbered(keywords), Attr::Int(number, ty)) => {
                (*number as usize) < keywords.members.len() && *ty == number_type(keywords)
            }
            (AttrKind::Plain(test, _), _) => test(attr),
            _ => false,
        }
    }

    /// Whether `attr` may be left out of custom form, because the parser gives the same result without it.
    pub fn is_implied(&self, attr: &Attr) -> bool {
        (self.filled || matches!(self.kind, AttrKind::Angled(_))) && self.default.as_ref() == Some(attr)
    }
}

pub(super) fn number_type(keywords: &Keywords) -> Type {
    if keywords.name == "arith.rounding" { Type::I32 } else { Type::I64 }
}

pub(super) type Split<'m> = SmallVec<[&'m [ValueId]; 8]>;

impl Spec {
    pub(super) fn new(signature: &'static str) -> Self {
        let mut spec = Self {
            kind: OpKind::Module,
            syntax: Syntax::Format(Vec::new()),
            isolated: false,
            affine_scope: false,
            symbol_rules: None,
            rules: None,
            infer: None,
            groups: Vec::new(),
            operand_groups: usize::MAX,
            segmented: false,
            attrs: Vec::new(),
            regions: Vec::new(),
            last_region_repeats: false,
            successors: Some(0),
            parents: Vec::new(),
        };
        let mut rules = Vec::new();
        for word in signature.split_whitespace() {
            match word {
                "->" => spec.operand_groups = spec.groups.len(),
                "isolated" => spec.isolated = true,
                "scope" => spec.affine_scope = true,
                "..." => spec.last_region_repeats = true,
                "{-}" => spec.regions.push(Blocks::Unterminated),
                "{*}" => spec.regions.push(Blocks::Any),
                "{+}" => spec.regions.push(Blocks::AtLeastOne),
                _ if word.starts_with("{?") => {
                    spec.regions.push(Blocks::AtMostOne(OpKind::from_name(&word[2..word.len() - 1])))
                }
                _ if word.starts_with('{') => {
                    spec.regions.push(Blocks::One(OpKind::from_name(&word[1..word.len() - 1])))
                }
                _ if word.starts_with('#') => spec.attrs.push(AttrSpec::new(&word[1..])),
                _ if word.starts_with('^') => spec.successors = word[1..].parse().ok(),
                _ if word.starts_with("in:") => spec.parents = word[3..].split(',').map(OpKind::from_name).collect(),
                _ => {
                    let (word, rule) = word.split_once('=').unwrap_or((word, ""));
                    let (name, kind) = word.split_once(':').unwrap_or((word, ""));
                    let arity = if name.ends_with('*') {
                        Arity::Any
                    } else if name.ends_with('?') {
                        Arity::Optional
                    } else {
                        Arity::One
                    };
                    let class = (!kind.is_empty() && exact(kind).is_none()).then(|| class(kind));
                    let name = name.trim_end_matches(['*', '?']);
                    spec.groups.push(Group { name, arity, class, rule: exact(kind).map_or(Rule::Free, Rule::Exact) });
                    rules.push(rule);
                }
            }
        }
        for (position, rule) in rules.into_iter().enumerate().filter(|(_, rule)| !rule.is_empty()) {
            spec.groups[position].rule = match rule.split_once('.') {
                Some(("element", other)) => Rule::From(spec.group(other), Type::element),
                Some((_, other)) => Rule::From(spec.group(other), |ty| ty.with_element(Type::I1)),
                None => Rule::From(spec.group(rule), |ty| ty),
            };
        }
        spec.operand_groups = spec.operand_groups.min(spec.groups.len());
        spec.segmented =
            spec.groups[..spec.operand_groups].iter().filter(|group| group.arity != Arity::One).count() > 1;
        spec
    }

    pub(super) fn group(&self, name: &str) -> usize {
        self.groups
            .iter()
            .position(|group| group.name == name)
            .unwrap_or_else(|| unreachable!("no group is called {name}"))
    }

    /// Whether generic form prints the attribute among the op's properties (`<{...}>`).
    pub fn is_inherent(&self, name: &str) -> bool {
        if NamedOp::from_name(self.kind.name()).is_some_and(|row| !row.operands.is_empty()) {
            // The named linalg ops share one signature, but upstream defines only some of its attributes for each.
            // Those are therefore printed as ordinary attributes, which upstream also accepts.
            return name == SEGMENTS;
        }
        name == SEGMENTS && self.segmented
            || self.attrs.iter().any(|attr| attr.name == name) && !self.has_no_properties()
    }

    /// Whether this op has the attribute. The named linalg ops share one signature, of which each has only a part.
    pub(super) fn declares(&self, name: &str) -> bool {
        self.attrs.iter().any(|attr| attr.name == name)
            && NamedOp::from_name(self.kind.name()).is_none_or(|row| row.has_attribute(name))
    }

    /// Moves those of the first `properties` attributes that the op does not have into [`PROPERTIES`]. Unlike a
    /// discardable attribute, such a property is part of what the op means in the release that printed it.
    pub fn set_aside_unknown(&self, state: &mut OpState, properties: usize) {
        let mut unknown = Vec::new();
        for position in (0..properties).rev() {
            let name = state.attrs[position].name;
            if name != SEGMENTS && !self.declares(name) {
                unknown.push(state.attrs.remove(position));
            }
        }
        if !unknown.is_empty() {
            unknown.sort_by_key(|attr| attr.name);
            state.set(PROPERTIES, Attr::Dict(unknown.into()));
        }
    }

    fn has_no_properties(&self) -> bool {
        matches!(self.kind, OpKind::AffineDmaStart | OpKind::AffineDmaWait)
    }

    pub fn is_default(&self, name: &str, value: &Attr) -> bool {
        self.attrs.iter().any(|attr| attr.name == name && attr.default.as_ref() == Some(value))
    }

    /// The blocks that the op's region `index` must have.
    pub fn blocks(&self, index: usize) -> Blocks {
        self.regions.get(index).or(self.regions.last()).copied().unwrap_or(Blocks::Any)
    }

    /// Normalises an op that was just parsed: fills in `=` defaults, drops enum `~` defaults, and runs the row's
    /// `infer`.
    pub fn complete(&self, module: &mut Module, state: &mut OpState) {
        for attr in &self.attrs {
            match &attr.default {
                Some(default) if attr.filled && state.get(attr.name).is_none() => state.set(attr.name, default.clone()),
                Some(default @ Attr::Enum(..)) if !attr.filled => {
                    state.attrs.retain(|other| other.name != attr.name || other.value != *default);
                }
                _ => {}
            }
        }
        if let Some(infer) = self.infer {
            infer(module, state);
        }
    }

    /// Splits the operands and results into the signature's groups. Fails if their counts do not fit.
    #[inline]
    pub(super) fn split<'m>(&self, op: Op<'m>, parts: &mut Split<'m>) -> Checked {
        let (operands, results) = self.groups.split_at(self.operand_groups);
        let sizes = self.segmented.then(|| op.ints(SEGMENTS));
        ensure!(
            sizes.is_none_or(|sizes| sizes.len() == operands.len()),
            "needs {SEGMENTS} with {} entries",
            operands.len()
        );
        for (groups, mut values, sizes, what) in
            [(operands, op.operands, sizes, "operands"), (results, op.results, None, "results")]
        {
            let count = values.len();
            for (position, group) in groups.iter().enumerate() {
                let size = match (sizes, group.arity) {
                    (Some(sizes), _) => sizes[position] as usize,
                    (_, Arity::One) => 1,
                    _ => (count + 1).saturating_sub(groups.len()),
                };
                let fits = size == 1 || group.arity == Arity::Any || size == 0 && group.arity == Arity::Optional;
                ensure!(fits && size <= values.len(), "cannot have these {count} {what}");
                parts.push(&values[..size]);
                values = &values[size..];
            }
            ensure!(values.is_empty(), "cannot have these {count} {what}");
        }
        Ok(())
    }

    /// Runs every check that needs neither the symbol table nor dominance.
    pub fn check(&self, op: Op) -> Checked {
        let mut parts = Split::new();
        self.split(op, &mut parts)?;
        for (group, values) in self.groups.iter().zip(&parts) {
            for (position, ty) in op.types(values).enumerate() {
                if let Some((test, what)) = group.class {
                    ensure!(test(ty), "needs {what} as its `{}`, not {ty}", group.name);
                }
                let expected = match group.rule {
                    Rule::Free => continue,
                    Rule::Exact(expected) => expected,
                    Rule::From(other, rule) => match parts[other].get(position).or(parts[other].first()) {
                        Some(&value) => rule(op.module.type_of(value)),
                        None => continue,
                    },
                };
                ensure!(ty == expected, "needs {expected} as its `{}`, not {ty}", group.name);
            }
        }
        for attr in &self.attrs {
            match op.attr(attr.name) {
                Some(value) => ensure!(attr.admits(value), "cannot have `{} = {value}`", attr.name),
                None => ensure!(!attr.required, "needs the attribute `{}`", attr.name),
            }
        }
        self.check_structure(op)?;
        self.rules.map_or(Ok(()), |rules| rules(op))
    }

    fn check_structure(&self, op: Op) -> Checked {
        let (module, count) = (op.module, op.regions().len());
        let fits = if self.last_region_repeats { count + 1 >= self.regions.len() } else { count == self.regions.len() };
        ensure!(fits, "cannot have {count} regions");
        for (index, &region) in op.regions().iter().enumerate() {
            match (self.blocks(index), module.blocks(region)) {
                (Blocks::One(kind) | Blocks::AtMostOne(kind), &[block]) => {
                    let last = module.last_op(block).map(|last| module.kind(last));
                    ensure!(last == Some(kind), "needs its region to end in `{}`", kind.name());
                }
                (Blocks::AtMostOne(_), [])
                | (Blocks::Unterminated, [_])
                | (Blocks::AtLeastOne, [_, ..])
                | (Blocks::Any, _) => {}
                (_, blocks) => return Err(format!("cannot have a region of {} blocks", blocks.len())),
            }
        }
        let successors = module.successors(op.id).len();
        ensure!(self.successors.is_none_or(|count| count == successors), "cannot have {successors} successors");
        if !self.parents.is_empty() && !op.parent().is_some_and(|parent| self.parents.contains(&parent.kind())) {
            let names: Vec<_> = self.parents.iter().map(|kind| kind.name()).collect();
            return Err(format!("must stand directly in {}", names.join(" or ")));
        }
        Ok(())
    }
}
