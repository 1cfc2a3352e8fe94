//! Parses a file: its aliases, its resources and its ops.
//!
//! The generic form of an op is read here. For custom form, the op's row in [`crate::ops`] supplies the syntax.

use smallvec::SmallVec;

use super::{Alias, Parsed, Parser, Use};
use crate::ops::{self, PROPERTIES, Spec, Syntax, VERBATIM};
use crate::{Attr, BlockId, Diagnostic, Module, OpKind, OpState, Point, Release, Severity, Type};

impl Parser<'_> {
    pub fn file(mut self) -> Parsed<Module> {
        self.top_level_ops().map(|()| self.module)
    }

    /// As [`Self::file`], but an error in the body of a function only makes that function unreadable.
    pub fn file_with_errors(mut self) -> Parsed<(Module, Vec<Diagnostic>)> {
        self.unreadable = Some(Vec::new());
        self.top_level_ops()?;
        let mut errors = Vec::new();
        for (body, error) in self.unreadable.unwrap_or_default() {
            if self.module.region_owner(body).and_then(|owner| self.module.make_unreadable(owner, &error)).is_none() {
                return Err(error.into());
            }
            errors.push(error);
        }
        Ok((self.module, errors))
    }

    fn top_level_ops(&mut self) -> Parsed {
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
        self.check_forward_uses()?;
        self.unwrap_module();
        self.resolve_release();
        Ok(())
    }

    /// If the file's only op is a module, makes that module the root instead of nesting it in an implicit one.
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
            // Locations are dropped without being expanded, because their aliases can form very long chains.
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

    pub(super) fn op(&mut self, block: BlockId) -> Parsed {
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
        let mut properties = 0;
        let spec = if generic { self.generic_op(&mut state, &mut properties)? } else { self.custom_op(&mut state)? };
        self.skip_location()?;
        if let Some(spec) = spec {
            properties = super::later::normalise(&mut state, properties);
            self.normalise(&mut state, generic);
            spec.set_aside_unknown(&mut state, properties);
            spec.complete(&mut self.module, &mut state);
        } else if state.kind.name() == "gpu.module_end" {
            self.detected_release = Some(Release::V19);
            return Ok(());
        }
        if spec.is_some() && ops::ignores_cast(&state) && !generic {
            let message =
                "MLIR 22 ignores this `cast` and converts the inputs as signed, so they are read that way here";
            self.module.warnings.push(Diagnostic::new(Severity::Warning, location, message));
        }
        let op = self.module.create_op(state, location);
        self.module.insert(op, Point::End(block));
        if generic && matches!(self.module.kind(op), OpKind::AffineParallel | OpKind::MemRefAtomicRmw) {
            self.numbered.push(op);
        }
        self.name_results(op, &names, position)
    }

    /// Sets `properties` to the number of leading attributes that were written as the properties of a known op.
    fn generic_op(&mut self, state: &mut OpState, properties: &mut usize) -> Parsed<Option<&'static Spec>> {
        let name = self.string()?;
        let spec = ops::named(&name).filter(|_| name.contains('.'));
        state.kind = spec.map_or_else(|| OpKind::from_name(&name), |spec| spec.kind);
        let operands = self.operands_in("(", ")")?;
        if self.eat("[") {
            self.list_until("]", |parser| parser.successor().map(|block| state.successors.push(block)))?;
        }
        if self.eat("<") {
            match spec {
                Some(_) => {
                    self.dictionary(&mut state.attrs)?;
                    *properties = state.attrs.len();
                }
                None => state.set(PROPERTIES, self.attr()?),
            }
            self.expect(">")?;
        }
        if state.kind == OpKind::AffineIf && !state.attrs.is_empty() {
            self.detected_release = Some(Release::V22);
        }
        if self.eat("(") {
            self.list_until(")", |parser| parser.add_region(state, &[], None))?;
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

    /// Stores an op of a transform script as unparsed text. The op ends where another op starts on a new line or after
    /// a `}`.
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
}
