//! Parses the lists of values that appear in the custom syntax of ops.

use smallvec::SmallVec;

use super::{Arguments, Parsed, Parser, Use, Uses};
use crate::{Attr, OpState, Type};

impl<'t> Parser<'t> {
    /// Parses any number of values. A comma that is not followed by a value is not consumed.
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

    /// Parses a list that mixes literals and values. Returns the literals as an attribute, with `DYNAMIC` in place of
    /// each value, and the values.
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
