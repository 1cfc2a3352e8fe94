//! Declares the shader's variables and parameters, and tracks which of them holds each SSA value.
//!
//! Constants and inputs from the host are declared when they are first used.

use loopcheck_ir::{Attr, Type, ValueId};

use super::narrowing::{Range, SMALL_INPUTS};
use super::shapes::element_count;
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
        if let Some(known) = self.state.constants.get(&(word, value)) {
            return known.clone();
        }
        // Mesa 22 loses the sign of a zero in a choice between it and 1.0 or -1.0, so the driver may not see those.
        let is_one =
            [1.0, -1.0].into_iter().any(|one| word.literal(word.float().round(one) as i64) == word.literal(value));
        let hidden = if is_one { format!(" ^ i{word}(p0.x)") } else { String::new() };
        let name = self.declare(word, &format!(" = {}{hidden}", word.literal(value)));
        self.state.constants.insert((word, value), name.clone());
        name
    }

    /// Returns the expression that reads a parameter, adding the parameter if it is new.
    pub(super) fn parameter(&mut self, parameter: Parameter) -> String {
        let parameters = &mut self.state.parameters;
        let position = parameters.iter().position(|&known| known == parameter).unwrap_or_else(|| {
            parameters.push(parameter);
            parameters.len() - 1
        });
        format!("p{}.{}", position / 4, ["x", "y", "z", "w"][position % 4])
    }

    /// Returns the type of a scalar, or of the elements of a vector.
    pub(super) fn scalar_type(&self, value: ValueId) -> Translated<ScalarType> {
        let ty = self.module.type_of(value);
        ScalarType::of(ty.as_vector().map_or(ty, |vector| vector.element))
    }

    /// Assigns `expression` to a new variable at this point, and returns the variable as a value.
    pub(super) fn computed(&mut self, word: Word, expression: &str) -> Value {
        Value::Scalar(self.temporary(word, expression), word)
    }

    /// Makes a vector stand for `elements`, or a scalar for the only one.
    pub(super) fn set_elements(&mut self, value: ValueId, mut elements: Vec<Value>) -> Translated {
        let ty = self.module.type_of(value);
        assert_eq!(elements.len(), element_count(ty)?, "a value has as many elements as its type");
        let translated = if ty.as_vector().is_some() { Value::Vector(elements) } else { elements.remove(0) };
        self.state.values.insert(value, translated);
        Ok(())
    }

    /// Returns the elements of a vector, or a scalar alone.
    pub(super) fn elements(&mut self, value: ValueId) -> Translated<Vec<Value>> {
        match self.get(value)? {
            Value::View(_) => untranslatable("a memref in place of a scalar"),
            translated => Ok(translated.elements().to_vec()),
        }
    }

    /// Returns the expression of a scalar, at the full width of its type.
    pub(super) fn text(&mut self, scalar: &Value) -> String {
        self.state.uses_i64 |= scalar.word() == Word::I64;
        scalar.text()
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
        let ty = self.module.type_of(value);
        let new = if ty.as_memref().is_some() {
            Value::View(self.input_view(value)?)
        } else if ty.as_vector().is_some() {
            let elements = (0..element_count(ty)?).map(|position| self.outer_scalar(value, position));
            Value::Vector(elements.collect::<Translated<_>>()?)
        } else {
            self.outer_scalar(value, 0)?
        };
        self.state.values.insert(value, new.clone());
        Ok(new)
    }

    /// Returns the constant with these bits. It is narrowed if it is a 64-bit integer that fits.
    fn constant_of(&mut self, scalar_type: ScalarType, bits: i64) -> Value {
        match Range::enclosing(&[bits]).filter(|_| scalar_type == ScalarType::INDEX) {
            Some(range) => Value::Narrowed(self.constant(Word::I32, bits), range),
            None => Value::Scalar(self.constant(scalar_type.word(), bits), scalar_type.word()),
        }
    }

    /// Translates the element at `position` of a constant or an input.
    fn outer_scalar(&mut self, value: ValueId, position: usize) -> Translated<Value> {
        let scalar_type = self.scalar_type(value)?;
        let (word, low) = (scalar_type.word(), Parameter::Low(value, position));
        Ok(match (self.module.constant_attr(value), word) {
            (Some(&Attr::Int(number, _)), _) => self.constant_of(scalar_type, number),
            (Some(&Attr::Float(bits, _)), _) => self.constant_of(scalar_type, bits as i64),
            (Some(other), _) => match other.as_dense() {
                Some(dense) => self.constant_of(scalar_type, dense.at(position) as i64),
                None => return untranslatable("a constant that is neither an integer nor a float"),
            },
            (None, Word::I32) => Value::Scalar(self.parameter(low), word),
            (None, _) if scalar_type == ScalarType::INDEX && !self.target.large.contains(&value) => {
                Value::Narrowed(self.parameter(low), SMALL_INPUTS)
            }
            (None, Word::I64) => {
                let [low, high] = [low, Parameter::High(value, position)].map(|it| self.parameter(it));
                Value::Scalar(self.declare(word, &format!(" = {}", Word::joined(&low, &high))), word)
            }
        })
    }

    pub(super) fn get_all(&mut self, values: &[ValueId]) -> Translated<Vec<Value>> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    pub(super) fn scalar(&mut self, value: ValueId) -> Translated<String> {
        match self.get(value)? {
            Value::View(_) | Value::Vector(_) => untranslatable("a memref or a vector in place of a scalar"),
            scalar => Ok(self.text(&scalar)),
        }
    }

    pub(super) fn scalars(&mut self, values: &[ValueId]) -> Translated<Vec<String>> {
        values.iter().map(|&value| self.scalar(value)).collect()
    }

    pub(super) fn view(&mut self, value: ValueId) -> Translated<View> {
        match self.get(value)? {
            Value::View(view) => Ok(view),
            _ => untranslatable("a scalar or a vector in place of a memref"),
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
        if let Some(vector) = ty.as_vector() {
            let elements = (0..element_count(ty)?).map(|_| self.variable_of(vector.element));
            return elements.collect::<Translated<_>>().map(Value::Vector);
        }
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
