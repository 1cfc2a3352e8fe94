//! Declares the shader's variables and parameters, and tracks which of them holds each SSA value.
//!
//! Constants and inputs from the host are declared when they are first used.

use loopcheck_ir::{Attr, Type, ValueId};

use super::narrowing::{Range, SMALL_INPUTS};
use super::value::{LayoutValue, ScalarType, Space, Value, View, Word};
use super::{Parameter, Translated, Translator, untranslatable};

impl Translator<'_> {
    pub(super) fn declare(&mut self, word: Word, initializer: &str) -> String {
        self.state.uses_i64 |= word == Word::I64;
        let name = format!("v{}", self.state.variables.len());
        self.state.variables.push(format!("var {name}: i{word}{initializer};"));
        name
    }

    /// Assigns `expression` to a new variable at this point, and returns the variable's name.
    pub(super) fn temporary(&mut self, word: Word, expression: &str) -> String {
        let name = self.declare(word, "");
        self.line(format!("{name} = {expression};"));
        name
    }

    /// Declares a variable that holds a constant. A literal would be folded, and WGSL rejects a folded division by zero
    /// even in code that never runs.
    pub(super) fn constant(&mut self, word: Word, value: i64) -> String {
        self.declare(word, &format!(" = {}", word.literal(value)))
    }

    /// Returns the expression that reads a parameter, adding the parameter if it is new.
    pub(super) fn parameter(&mut self, parameter: Parameter) -> String {
        let parameters = &mut self.state.parameters;
        let position = parameters.iter().position(|&known| known == parameter).unwrap_or_else(|| {
            parameters.push(parameter);
            parameters.len() - 1
        });
        format!("parameters[{}].{}", position / 4, ["x", "y", "z", "w"][position % 4])
    }

    pub(super) fn scalar_type(&self, value: ValueId) -> Translated<ScalarType> {
        ScalarType::of(self.module.type_of(value))
    }

    /// Makes the scalar `value` stand for a new variable that holds `expression`.
    pub(super) fn define(&mut self, value: ValueId, expression: &str) -> Translated {
        let word = self.scalar_type(value)?.word();
        let name = self.temporary(word, expression);
        self.state.values.insert(value, Value::Scalar(name, word));
        Ok(())
    }

    /// Returns the translation of `value`. A value that has none yet is a constant or an input from the host.
    pub(super) fn get(&mut self, value: ValueId) -> Translated<Value> {
        if let Some(known) = self.state.values.get(&value) {
            return Ok(known.clone());
        }
        let is_memref = self.module.type_of(value).as_memref().is_some();
        let new = if is_memref { Value::View(self.input_view(value)?) } else { self.outer_scalar(value)? };
        self.state.values.insert(value, new.clone());
        Ok(new)
    }

    fn outer_scalar(&mut self, value: ValueId) -> Translated<Value> {
        let (scalar_type, constant) = (self.scalar_type(value)?, self.module.constant_attr(value));
        let (word, range) =
            (scalar_type.word(), constant.and_then(Attr::as_int).and_then(|number| Range::enclosing(&[number])));
        if let Some(range) = range.filter(|_| scalar_type == ScalarType::INDEX) {
            return Ok(Value::Narrowed(self.constant(Word::I32, range.low), range));
        }
        let text = match (constant, word) {
            (Some(&Attr::Int(number, _)), _) => self.constant(word, number),
            (Some(&Attr::Float(bits, _)), _) => self.constant(word, bits as i64),
            (Some(_), _) => return untranslatable("a constant that is neither an integer nor a float"),
            (None, Word::I32) => self.parameter(Parameter::Low(value)),
            (None, _) if scalar_type == ScalarType::INDEX && !self.large.contains(&value) => {
                return Ok(Value::Narrowed(self.parameter(Parameter::Low(value)), SMALL_INPUTS));
            }
            (None, Word::I64) => {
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
            Value::View(_) => untranslatable("a memref in place of a scalar"),
            scalar => {
                self.state.uses_i64 |= scalar.word() == Word::I64;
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

    /// Gives each of `values` its own variables, so that several branches can assign to it.
    pub(super) fn variables_for(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        let variables = values.iter().map(|&value| self.variable_of(self.module.type_of(value)));
        let variables = variables.collect::<Translated<Vec<_>>>()?;
        self.bind(values, &variables);
        Ok(variables)
    }

    pub(super) fn variable_of(&mut self, ty: Type) -> Translated<Value> {
        let Some(rank) = ty.as_memref().and(ty.rank()) else {
            let word = ScalarType::of(ty)?.word();
            return Ok(Value::Scalar(self.declare(word, ""), word));
        };
        self.state.carries_memrefs = true;
        let base = self.declare(Word::I32, "");
        let mut variable = || LayoutValue::Dynamic(self.declare(Word::I32, ""));
        let offset = variable();
        let [sizes, strides] = [(); 2].map(|()| (0..rank).map(|_| variable()).collect());
        let word = ScalarType::of(ty.element())?.word();
        Ok(Value::View(View { space: Space::of(ty), word, base, offset, sizes, strides }))
    }

    /// Makes `values` stand for `translated`, and marks them as possibly differing between threads.
    pub(super) fn bind(&mut self, values: &[ValueId], translated: &[Value]) {
        self.state.values.extend(values.iter().copied().zip(translated.iter().cloned()));
        self.state.varying.extend(values);
    }

    /// Assigns all variables simultaneously, since a source may itself be one of the variables.
    pub(super) fn assign(&mut self, variables: &[Value], sources: &[Value]) -> Translated {
        let mut assignments = Vec::new();
        for (variable, source) in variables.iter().zip(sources) {
            if matches!((variable, source), (Value::View(to), Value::View(from)) if to.space != from.space) {
                return untranslatable("passing a memref between blocks in another memory space than its type names");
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
