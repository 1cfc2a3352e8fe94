//! Reading ops, blocks and regions, and resolving the names of values and blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Release;
use super::lexer::{Alias, Cursor, max_nesting};
use crate::ops::{self, PROPERTIES, Spec, Syntax, VERBATIM};
use crate::{Attr, BlockId, Diagnostic, Location, Module, OpId, OpKind, OpState, Point, RegionId, Type, ValueId};

pub(crate) type Parsed<T = ()> = Result<T, Box<Diagnostic>>;
pub(crate) type Uses<'t> = SmallVec<[Use<'t>; 4]>;
/// Arguments of an entry block that the op's own syntax names.
pub(crate) type Arguments<'t> = SmallVec<[(Use<'t>, Type); 2]>;

/// A mention of a value: `%name` or `%name#index`.
#[derive(Clone, Copy)]
pub(crate) struct Use<'t> {
    pub name: &'t str,
    pub index: u32,
    pub position: usize,
}

impl Use<'_> {
    pub fn same_name(self, other: Use) -> bool {
        (self.name, self.index) == (other.name, other.index)
    }
}

/// The blocks of the region being read, each with where it was first mentioned if it is not defined yet.
type Labels<'t> = FxHashMap<&'t str, (BlockId, Option<usize>)>;

#[derive(Default)]
pub(crate) struct Parser<'t> {
    pub(super) text: &'t str,
    pub cursor: Cursor,
    pub module: Module,
    /// The type that the latest attribute was written with, which an opaque attribute does not hold.
    pub attr_type: Option<Type>,
    pub(super) aliases: FxHashMap<&'t str, Alias>,
    pub(super) alias_types: FxHashMap<&'t str, Type>,
    pub(super) attr_names: FxHashMap<&'t str, &'static str>,
    pub(super) shaped_types: FxHashMap<&'t str, Type>,
    pub(super) nesting: u32,
    pub(super) deepest: u32,
    pub(super) expansion: usize,
    /// Ops in generic form that hold reduction kinds by number.
    pub(super) numbered: Vec<OpId>,
    /// A release whose spelling was seen.
    pub(super) evidence: Option<Release>,
    region_depth: u32,
    /// The first of a name's values, which have consecutive ids, and their count.
    values: FxHashMap<&'t str, (ValueId, u32)>,
    /// The keys of `values`, in the order of their definition.
    in_scope: Vec<&'t str>,
    /// Stand-ins for values that were used before their definition.
    forward: FxHashMap<(&'t str, u32), (ValueId, usize)>,
    labels: Labels<'t>,
}

impl<'t> Parser<'t> {
    pub(super) fn new(text: &'t str, release: Option<Release>) -> Self {
        let mut parser = Self { text, cursor: Cursor { line: 1, ..Cursor::default() }, ..Self::default() };
        parser.module.release = release;
        parser.advance(0);
        parser
    }

    /// An attribute that is written out in this crate.
    pub fn constant(text: &'t str) -> Attr {
        Self::new(text, None).attr().expect("a well-formed attribute")
    }

    pub(super) fn file(mut self) -> Parsed<Module> {
        if u32::try_from(self.text.len()).is_err() {
            return self.fail("the text is larger than 4 GiB");
        }
        let top = self.module.top();
        while !self.rest().is_empty() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.at("{-#") => self.resources()?,
                _ => self.op(top)?,
            }
        }
        self.check_labels()?;
        if let Some((&(name, _), &(_, position))) = self.forward.iter().min_by_key(|(_, (_, position))| *position) {
            return self.fail_at(position, format_args!("`{name}` is not defined"));
        }
        self.unwrap_module();
        self.settle_release();
        Ok(self.module)
    }

    /// A file that holds one module is that module.
    fn unwrap_module(&mut self) {
        let module = &mut self.module;
        let (root, top) = (module.root(), module.top());
        let only = module.first_op(top).filter(|&op| module.next_op(op).is_none() && module.kind(op) == OpKind::Module);
        let Some(inner) = only.filter(|&op| crate::verify::is_well_formed(module, op)) else { return };
        while let Some(op) = module.first_op(module.body(inner)) {
            module.insert(op, Point::End(top));
        }
        module.ops[root.index()].attrs = module.ops[inner.index()].attrs;
        module.set_location(root, module.location(inner));
        module.detach(inner);
    }

    fn alias_definition(&mut self) -> Parsed {
        let (start, sigil) = (self.cursor.position, self.peek());
        let name = self.sigil_name(sigil, "the name of an alias")?;
        self.expect("=")?;
        (self.expansion, self.deepest, self.attr_type) = (0, 0, None);
        let value = if self.at("loc") {
            // Locations are dropped, and theirs can be long chains of aliases.
            self.skip_location().map(|()| Attr::Opaque("loc(unknown)".into()))?
        } else if sigil == b'!' {
            Attr::Type(self.ty()?)
        } else {
            self.attr()?
        };
        if matches!(&value, Attr::Opaque(text) if &**text == "loc(unknown)") {
            (self.expansion, self.deepest) = (0, 0);
        }
        self.alias_types.extend(self.attr_type.map(|ty| (name, ty)));
        let alias = Alias { value, size: self.expansion + self.cursor.end - start, depth: self.deepest };
        match self.aliases.insert(name, alias) {
            Some(_) => self.fail_at(start, format_args!("the alias `{name}` is defined twice")),
            None => Ok(()),
        }
    }

    fn resources(&mut self) -> Parsed {
        let start = self.cursor.position;
        let Some(length) = self.text[start..].find("#-}") else { return self.fail("this `{-#` is not closed") };
        let section = &self.text[start..start + length + 3];
        self.cursor.line += section.matches('\n').count() as u32;
        self.cursor.line_start = section.rfind('\n').map_or(self.cursor.line_start, |newline| start + newline + 1);
        self.advance(section.len());
        let earlier = self.module.resources.as_deref().unwrap_or("");
        self.module.resources = Some(format!("{earlier}{section}").into());
        Ok(())
    }

    fn op(&mut self, block: BlockId) -> Parsed {
        (self.expansion, self.deepest) = (0, 0);
        let mut names = SmallVec::<[Use; 1]>::new();
        if self.peek() == b'%' {
            self.commas(|parser| {
                let name = parser.definition()?;
                let count = if parser.eat(":") { parser.integer_of(Type::UnsignedInt(31))? } else { 1 };
                names.push(Use { index: count as u32, ..name });
                Ok(())
            })?;
            self.expect("=")?;
        }
        let (position, location) = (self.cursor.position, self.location());
        let mut state = OpState::new(OpKind::Module);
        let generic = self.peek() == b'"';
        let spec = if generic { self.generic_op(&mut state)? } else { self.custom_op(&mut state)? };
        self.skip_location()?;
        if let Some(spec) = spec {
            self.normalise(&mut state, generic);
            spec.complete(&mut self.module, &mut state);
        } else if state.kind.name() == "gpu.module_end" {
            self.evidence = Some(Release::V19);
            return Ok(());
        }
        let op = self.module.create_op(state, location);
        self.module.insert(op, Point::End(block));
        if generic && matches!(self.module.kind(op), OpKind::AffineParallel | OpKind::MemRefAtomicRmw) {
            self.numbered.push(op);
        }
        self.name_results(op, &names, position)
    }

    /// In `names`, the index is the number of results that the name stands for.
    fn name_results(&mut self, op: OpId, names: &[Use<'t>], position: usize) -> Parsed {
        let (named, count) =
            (names.iter().map(|name| name.index as usize).sum::<usize>(), self.module.results(op).len());
        if !names.is_empty() && (named != count || names.iter().any(|name| name.index == 0)) {
            return self.fail_at(position, format_args!("this op has {count} results, but {named} are named"));
        }
        let mut next = 0;
        for &name in names {
            self.define(name, self.module.results(op)[next], name.index)?;
            next += name.index as usize;
        }
        Ok(())
    }

    fn generic_op(&mut self, state: &mut OpState) -> Parsed<Option<&'static Spec>> {
        let name = self.string()?;
        let spec = ops::named(&name).filter(|_| name.contains('.'));
        state.kind = spec.map_or_else(|| OpKind::from_name(&name), |spec| spec.kind);
        let operands = self.operands_in("(", ")")?;
        if self.eat("[") {
            self.list_until("]", |parser| parser.successor().map(|block| state.successors.push(block)))?;
        }
        if self.eat("<") {
            match spec {
                Some(_) => self.dictionary(&mut state.attrs)?,
                None => state.set(PROPERTIES, self.attr()?),
            }
            self.expect(">")?;
        }
        if state.kind == OpKind::AffineIf && !state.attrs.is_empty() {
            self.evidence = Some(Release::V22);
        }
        if self.eat("(") {
            self.list_until(")", |parser| parser.region(&[], None).map(|region| state.regions.push(region)))?;
        }
        self.attrs(state)?;
        self.expect(":")?;
        let (inputs, results) = self.function_type()?;
        state.results.extend_from_slice(&results);
        self.add_typed(state, &operands, &inputs)?;
        Ok(spec)
    }

    fn custom_op(&mut self, state: &mut OpState) -> Parsed<Option<&'static Spec>> {
        let (start, name) = (self.cursor.position, self.peek_word());
        let Some(spec) = ops::named(name) else {
            return match name {
                "" if self.rest().is_empty() => self.expected("an op or `}`"),
                "" => self.fail("expected an op"),
                _ if name.starts_with("transform.") => self.verbatim(state).map(|()| None),
                _ => self.fail_at(start, format_args!("the custom syntax of `{name}` is not known")).map_err(|error| {
                    Box::new(error.note("any op can be read in generic form, which `--mlir-print-op-generic` prints"))
                }),
            };
        };
        self.advance(name.len());
        state.kind = spec.kind;
        match &spec.syntax {
            Syntax::Format(steps) => ops::format::parse(self, spec, steps, state)?,
            Syntax::Custom(parse, _) => parse(self, state)?,
        }
        Ok(Some(spec))
    }

    /// Keeps an op of a transform script as its text. It ends where a line or a `}` is followed by another op.
    fn verbatim(&mut self, state: &mut OpState) -> Parsed {
        state.kind = OpKind::from_name(self.peek_word());
        let mut text = String::new();
        loop {
            self.copy_group(&mut text, true)?;
            let starts_op = matches!(self.peek(), b'%' | b'"' | b'#' | b'!' | b'^')
                || self.at("{-#")
                || self.at("module")
                || self.peek_word().contains('.');
            let may_end = text.ends_with('}') || self.cursor.line_start > self.cursor.end;
            if matches!(self.peek(), 0 | b'}') || starts_op && may_end || self.at("loc") {
                state.set(VERBATIM, Attr::string(&text));
                return Ok(());
            }
            text.extend((self.cursor.position > self.cursor.end).then_some(' '));
        }
    }

    /// The name of a value that is being defined.
    pub fn definition(&mut self) -> Parsed<Use<'t>> {
        Ok(Use { position: self.cursor.position, index: 0, name: self.sigil_name(b'%', "a value")? })
    }

    #[inline]
    pub fn operand(&mut self) -> Parsed<Use<'t>> {
        let mut operand = self.definition()?;
        if self.peek() == b'#' && self.byte(self.cursor.position + 1).is_ascii_digit() {
            operand.index = self.take(self.sigil_length())[1..].parse().unwrap_or(u32::MAX);
        }
        Ok(operand)
    }

    /// Any number of values. A comma that no value follows is left.
    pub fn operands(&mut self) -> Parsed<Uses<'t>> {
        let mut operands = Uses::new();
        while self.peek() == b'%' {
            operands.push(self.operand()?);
            let before_comma = self.cursor;
            if !(self.eat(",") && self.peek() == b'%') {
                self.cursor = before_comma;
                break;
            }
        }
        Ok(operands)
    }

    pub fn operands_in(&mut self, open: &str, close: &str) -> Parsed<Uses<'t>> {
        self.expect(open)?;
        let operands = self.operands()?;
        self.expect(close).map(|()| operands)
    }

    /// `%a, %b : type, type`, or nothing. Returns how many operands were added.
    pub fn typed_operands(&mut self, state: &mut OpState) -> Parsed<usize> {
        let operands = self.operands()?;
        if !operands.is_empty() {
            self.expect(":")?;
            let types = self.types()?;
            self.add_typed(state, &operands, &types)?;
        }
        Ok(operands.len())
    }

    /// `%a : type`.
    pub fn typed_operand(&mut self, state: &mut OpState) -> Parsed {
        let operand = self.operand()?;
        self.expect(":")?;
        self.ty().and_then(|ty| self.add(state, &[operand], ty))
    }

    /// Appends operands that all have one type.
    pub fn add(&mut self, state: &mut OpState, operands: &[Use<'t>], ty: Type) -> Parsed {
        operands.iter().try_for_each(|&operand| self.resolve(operand, ty).map(|value| state.operands.push(value)))
    }

    pub fn add_typed(&mut self, state: &mut OpState, operands: &[Use<'t>], types: &[Type]) -> Parsed {
        if operands.len() != types.len() {
            let position = operands.first().map_or(self.cursor.end, |operand| operand.position);
            return self.fail_at(position, format_args!("{} operands have {} types", operands.len(), types.len()));
        }
        operands.iter().zip(types).try_for_each(|(&operand, &ty)| self.add(state, &[operand], ty))
    }

    /// The type of a value that is defined already.
    pub fn known_type(&self, operand: Use) -> Option<Type> {
        let &(first, count) = self.values.get(operand.name)?;
        (operand.index < count).then(|| self.module.type_of(ValueId::new(first.index() + operand.index as usize)))
    }

    pub fn resolve(&mut self, operand: Use<'t>, ty: Type) -> Parsed<ValueId> {
        let Use { name, index, position } = operand;
        let value = match self.values.get(name) {
            Some(&(first, count)) if index < count => ValueId::new(first.index() + index as usize),
            Some(_) => return self.fail_at(position, format_args!("`{name}` has no result {index}")),
            None => {
                let module = &mut self.module;
                let stand_in = || {
                    let block = module.new_block(&[ty]);
                    (module.arguments(block)[0], position)
                };
                self.forward.entry((name, index)).or_insert_with(stand_in).0
            }
        };
        self.check_type(operand, self.module.type_of(value), ty).map(|()| value)
    }

    #[inline]
    fn check_type(&self, operand: Use, actual: Type, used: Type) -> Parsed {
        if actual == used {
            return Ok(());
        }
        self.fail_at(operand.position, format_args!("`{}` has type {actual}, but is used as {used}", operand.name))
    }

    fn define(&mut self, name: Use<'t>, first: ValueId, count: u32) -> Parsed {
        if self.values.insert(name.name, (first, count)).is_some() {
            return self.fail_at(name.position, format_args!("`{}` is defined twice", name.name));
        }
        self.in_scope.push(name.name);
        for index in 0..count {
            let value = ValueId::new(first.index() + index as usize);
            match count {
                1 => self.module.set_value_name(value, &name.name[1..]),
                _ => self.module.set_value_name(value, &format!("{}#{index}", &name.name[1..])),
            }
            if !self.forward.is_empty()
                && let Some((stand_in, position)) = self.forward.remove(&(name.name, index))
            {
                self.check_type(Use { position, ..name }, self.module.type_of(value), self.module.type_of(stand_in))?;
                self.module.replace_all_uses(stand_in, value);
            }
        }
        Ok(())
    }

    pub fn successor(&mut self) -> Parsed<BlockId> {
        let position = self.cursor.position;
        let name = self.sigil_name(b'^', "a block")?;
        Ok(self.labels.entry(name).or_insert_with(|| (self.module.new_block(&[]), Some(position))).0)
    }

    /// `%name: type`.
    pub fn argument(&mut self) -> Parsed<(Use<'t>, Type)> {
        let name = self.definition()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.skip_location().map(|()| (name, ty))
    }

    fn add_argument(&mut self, block: BlockId, (name, ty): (Use<'t>, Type)) -> Parsed {
        let value = self.module.add_argument(block, ty);
        self.define(name, value, 1)
    }

    fn block_header(&mut self, region: RegionId) -> Parsed<BlockId> {
        let position = self.cursor.position;
        let block = self.successor()?;
        let name = &self.text[position..self.cursor.end];
        if self.labels.insert(name, (block, None)).is_some_and(|(_, pending)| pending.is_none()) {
            return self.fail_at(position, format_args!("`{name}` is defined twice"));
        }
        self.module.append_block(region, block);
        if self.eat("(") {
            self.list_until(")", |parser| parser.argument().and_then(|argument| parser.add_argument(block, argument)))?;
        }
        self.expect(":").map(|()| block)
    }

    fn check_labels(&self) -> Parsed {
        match self.labels.iter().filter_map(|(name, (_, pending))| Some(((*pending)?, name))).min() {
            Some((position, name)) => self.fail_at(position, format_args!("`{name}` is not defined")),
            None => Ok(()),
        }
    }

    /// A region in braces. With `implicit`, it gets a block that ends in a terminator, of that kind if it has none.
    pub fn region(&mut self, arguments: &[(Use<'t>, Type)], implicit: Option<OpKind>) -> Parsed<RegionId> {
        if self.region_depth >= max_nesting() {
            return self.fail(format_args!("regions are nested more than {} deep", max_nesting()));
        }
        self.expect("{")?;
        self.region_depth += 1;
        let (outer_labels, outer_names) = (std::mem::take(&mut self.labels), self.in_scope.len());
        let region = self.module.new_region();
        let mut block = None;
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') || implicit.is_some() && self.at("}") {
            let entry = *block.insert(self.module.add_block(region, &[]));
            arguments.iter().try_for_each(|&argument| self.add_argument(entry, argument))?;
        }
        while self.peek() != b'}' {
            match block {
                Some(block) if self.peek() != b'^' => self.op(block)?,
                _ => block = Some(self.block_header(region)?),
            }
        }
        if let (Some(kind), Some(block)) = (implicit, block) {
            self.terminate(block, kind, self.location());
        }
        self.advance(1);
        self.check_labels()?;
        self.labels = outer_labels;
        for name in self.in_scope.drain(outer_names..) {
            self.values.remove(name);
        }
        self.region_depth -= 1;
        Ok(region)
    }

    fn terminate(&mut self, block: BlockId, kind: OpKind, location: Location) {
        if !self.module.last_op(block).is_some_and(|op| self.module.kind(op).is_terminator()) {
            let mut builder = crate::Builder::new(&mut self.module, Point::End(block));
            builder.location = location;
            match kind {
                OpKind::ScfForallInParallel => builder.scf_in_parallel(),
                _ => builder.simple(kind, &[]),
            };
        }
    }

    /// Reads a region and adds it to the op.
    pub fn add_region(
        &mut self,
        state: &mut OpState,
        arguments: &[(Use<'t>, Type)],
        implicit: Option<OpKind>,
    ) -> Parsed {
        self.region(arguments, implicit).map(|region| state.regions.push(region))
    }

    /// `(%argument = %init, ...)`.
    pub fn assignments(&mut self) -> Parsed<(Uses<'t>, Uses<'t>)> {
        let (mut arguments, mut inits) = (Uses::new(), Uses::new());
        self.expect("(")?;
        self.list_until(")", |parser| {
            arguments.push(parser.definition()?);
            parser.skip_location()?;
            parser.expect("=")?;
            parser.operand().map(|init| inits.push(init))
        })?;
        Ok((arguments, inits))
    }

    /// `(%i, %j)`, as arguments of type `index`.
    pub fn induction_variables(&mut self) -> Parsed<Arguments<'t>> {
        let mut arguments = Arguments::new();
        self.expect("(")?;
        self.list_until(")", |parser| {
            arguments.push((parser.definition()?, Type::Index));
            parser.skip_location()
        })?;
        Ok(arguments)
    }

    /// A list of literals and values, as the attribute that holds the literals and the values that fill its gaps.
    pub fn mixed_list(&mut self, open: &str, close: &str) -> Parsed<(Attr, Uses<'t>)> {
        let (mut literals, mut values) = (SmallVec::<[i64; 8]>::new(), Uses::new());
        self.expect(open)?;
        self.list_until(close, |parser| match parser.peek() {
            b'%' => parser.operand().map(|value| (values.push(value), literals.push(crate::DYNAMIC)).1),
            _ => parser.integer().map(|literal| literals.push(literal)),
        })?;
        Ok((Attr::i64_array(&literals), values))
    }
}
