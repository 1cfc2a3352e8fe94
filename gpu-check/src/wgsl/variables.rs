//! The shader's variables and parameters, and which of them holds each value of the kernel.

use loopcheck_ir::{Attr, Type, ValueId};

use super::small::{Range, SMALL_INPUTS};
use super::value::{LayoutValue, Num, Space, Value, View, Word};
use super::{Parameter, Translated, Translator, untranslatable};

impl Translator<'_> {
    pub(super) fn declare(&mut self, word: Word, initializer: &str) -> String {
        self.state.uses_i64 |= word == Word::Wide;
        let name = format!("v{}", self.state.variables.len());
        self.state.variables.push(format!("var {name}: i{word}{initializer};"));
        name
    }

    /// A new variable that gets the value of `expression` here.
    pub(super) fn temporary(&mut self, word: Word, expression: &str) -> String {
        let name = self.declare(word, "");
        self.line(format!("{name} = {expression};"));
        name
    }

    /// A literal would be folded, and WGSL rejects a folded division by zero even where it never runs.
    pub(super) fn constant(&mut self, word: Word, value: i64) -> String {
        self.declare(word, &format!(" = {}", word.literal(value)))
    }

    pub(super) fn parameter(&mut self, parameter: Parameter) -> String {
        let parameters = &mut self.state.parameters;
        let position = parameters.iter().position(|&known| known == parameter).unwrap_or_else(|| {
            parameters.push(parameter);
            parameters.len() - 1
        });
        format!("parameters[{}].{}", position / 4, ["x", "y", "z", "w"][position % 4])
    }

    pub(super) fn num(&self, value: ValueId) -> Translated<Num> {
        Num::of(self.module.type_of(value))
    }

    pub(super) fn define(&mut self, value: ValueId, expression: &str) -> Translated {
        let word = self.num(value)?.word();
        let name = self.temporary(word, expression);
        self.state.values.insert(value, Value::Scalar(name, word));
        Ok(())
    }

    /// What no op of the kernel has defined is a constant, or comes from the host.
    pub(super) fn get(&mut self, value: ValueId) -> Translated<Value> {
        if let Some(known) = self.state.values.get(&value) {
            return Ok(known.clone());
        }
        let is_memref = self.module.type_of(value).as_memref().is_some();
        let made = if is_memref { Value::View(self.input_view(value)?) } else { self.outer_scalar(value)? };
        self.state.values.insert(value, made.clone());
        Ok(made)
    }

    fn outer_scalar(&mut self, value: ValueId) -> Translated<Value> {
        let (num, constant) = (self.num(value)?, self.module.constant_attr(value));
        let (word, range) = (num.word(), constant.and_then(Attr::as_int).and_then(|number| Range::over(&[number])));
        if let Some(range) = range.filter(|_| num == Num::INDEX) {
            return Ok(Value::Small(self.constant(Word::Narrow, range.low), range));
        }
        let text = match (constant, word) {
            (Some(&Attr::Int(number, _)), _) => self.constant(word, number),
            (Some(&Attr::Float(bits, _)), _) => self.constant(word, bits as i64),
            (Some(_), _) => return untranslatable("this kind of constant"),
            (None, Word::Narrow) => self.parameter(Parameter::Low(value)),
            (None, _) if num == Num::INDEX && !self.large.contains(&value) => {
                return Ok(Value::Small(self.parameter(Parameter::Low(value)), SMALL_INPUTS));
            }
            (None, Word::Wide) => {
                let [low, high] = [Parameter::Low(value), Parameter::High(value)].map(|it| self.parameter(it));
                self.declare(word, &format!(" = (i64({high}) << 32u) | i64(u64(u32({low})))"))
            }
        };
        Ok(Value::Scalar(text, word))
    }

    pub(super) fn get_all(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub(super) fn scalar(&mut self, value: ValueId) -> Translated<String> {
        match self.get(value)? {
            Value::View(_) => untranslatable("this use of a memref"),
            scalar => {
                self.state.uses_i64 |= scalar.word() == Word::Wide;
                Ok(scalar.text())
            }
        }
    }

    pub(super) fn scalars(&mut self, values: &[ValueId]) -> Translated<Vec<String>> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    pub(super) fn view(&mut self, value: ValueId) -> Translated<View> {
        match self.get(value)? {
            Value::View(view) => Ok(view),
            _ => unreachable!("a verified op has a memref here"),
        }
    }

    /// Gives each of `values` variables of its own, to be assigned from several places.
    pub(super) fn variables_for(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        let variables = values.iter().map(|&value| self.variable_of(self.module.type_of(value)));
        let variables = variables.collect::<Translated<Vec<_>>>()?;
        self.bind(values, &variables);
        Ok(variables)
    }

    pub(super) fn variable_of(&mut self, ty: Type) -> Translated<Value> {
        let Some(rank) = ty.as_memref().and(ty.rank()) else {
            let word = Num::of(ty)?.word();
            return Ok(Value::Scalar(self.declare(word, ""), word));
        };
        self.state.carries_memrefs = true;
        let base = self.declare(Word::Narrow, "");
        let mut variable = || LayoutValue::Dynamic(self.declare(Word::Narrow, ""));
        let offset = variable();
        let [sizes, strides] = [(); 2].map(|()| (0..rank).map(|_| variable()).collect());
        let word = Num::of(ty.element())?.word();
        Ok(Value::View(View { space: Space::of(ty), word, base, offset, sizes, strides }))
    }

    /// Lets `values` stand for `held`, which may differ between work items.
    pub(super) fn bind(&mut self, values: &[ValueId], held: &[Value]) {
        self.state.values.extend(values.iter().copied().zip(held.iter().cloned()));
        self.state.varying.extend(values);
    }

    /// Assigns all at once: a source may be one of the variables.
    pub(super) fn assign(&mut self, variables: &[Value], sources: &[Value]) -> Translated {
        let mut assignments = Vec::new();
        for (variable, source) in variables.iter().zip(sources) {
            if matches!((variable, source), (Value::View(to), Value::View(from)) if to.space != from.space) {
                return untranslatable("passing on a memref whose type does not tell where it is");
            }
            for ((to, word), (from, _)) in variable.parts().into_iter().zip(source.parts()) {
                let is_overwritten = assignments.iter().any(|(earlier, _)| *earlier == from);
                assignments.push((to, if is_overwritten { self.temporary(word, &from) } else { from }));
            }
        }
        assignments.into_iter().for_each(|(to, from)| self.line(format!("{to} = {from};")));
        Ok(())
    }
}
