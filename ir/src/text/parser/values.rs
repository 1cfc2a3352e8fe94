//! The names of values: defining them, and resolving their uses, which may come before the definition.

use super::{Parsed, Parser, Use};
use crate::{OpId, Type, ValueId};

impl<'t> Parser<'t> {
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
                let placeholder = || {
                    let block = module.new_block(&[ty]);
                    (module.arguments(block)[0], position)
                };
                self.forward.entry((name, index)).or_insert_with(placeholder).0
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

    pub(super) fn define(&mut self, name: Use<'t>, first: ValueId, count: u32) -> Parsed {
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
                && let Some((placeholder, position)) = self.forward.remove(&(name.name, index))
            {
                self.check_type(
                    Use { position, ..name },
                    self.module.type_of(value),
                    self.module.type_of(placeholder),
                )?;
                self.module.replace_all_uses(placeholder, value);
            }
        }
        Ok(())
    }

    /// Binds `names` to the results of `op`. Here the `index` of a name is the number of results that it covers, as in
    /// `%a:2`.
    pub(super) fn name_results(&mut self, op: OpId, names: &[Use<'t>], position: usize) -> Parsed {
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

    pub(super) fn check_forward_uses(&self) -> Parsed {
        match self.forward.iter().min_by_key(|(_, (_, position))| *position) {
            Some((&(name, _), &(_, position))) => self.fail_at(position, format_args!("`{name}` is not defined")),
            None => Ok(()),
        }
    }
}
