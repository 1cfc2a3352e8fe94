//! Regroups the bits of symbolic scalars, for `vector.bitcast` and for views of bytes.

use loopcheck_ir::OpId;
use loopcheck_ir::dialect::arith::{Cast, IntBinary};

use crate::Scalar;
use crate::dense::DenseArray;
use crate::fault::Fallible;
use crate::machine::Machine;
use crate::memory::Memory;
use crate::scalar::cast::Conversion;
use crate::scalar::int::IntFlags;
use crate::scalar::{ScalarOp, ScalarType};
use crate::shape::Elements;

const BYTE: ScalarType = ScalarType::Int(8);

impl<M: Memory> Machine<'_, M> {
    pub(super) fn convert(&mut self, cast: Cast, value: Scalar, from: ScalarType, to: ScalarType) -> Fallible<Scalar> {
        if from == to { Ok(value) } else { self.combine(ScalarOp::Cast(Conversion::new(cast, from, to)), value, value) }
    }

    fn shift(&mut self, op: IntBinary, value: Scalar, width: u32, by: u32) -> Fallible<Scalar> {
        let shift = ScalarOp::Int(op, width as u8, IntFlags::NONE);
        if by == 0 { Ok(value) } else { self.combine(shift, value, Scalar::index(by.into())) }
    }

    /// The scalar of type `to` that starts at bit `first` of `lanes`, whose first has the lowest bits.
    fn bits_at(&mut self, lanes: &[Scalar], from: ScalarType, first: usize, to: ScalarType) -> Fallible<Scalar> {
        let (from_width, to_width) = (from.width(), to.width());
        let (from_int, to_int) = (ScalarType::Int(from_width as u8), ScalarType::Int(to_width as u8));
        let (mut filled, mut all) = (0, None);
        while filled < to_width {
            let bit = first + filled as usize;
            let Some(&lane) = lanes.get(bit / from_width as usize) else { break };
            let skipped = (bit % from_width as usize) as u32;
            let mut part = self.convert(Cast::Bitcast, lane, from, from_int)?;
            part = self.shift(IntBinary::ShRUI, part, from_width, skipped)?;
            part =
                self.convert(if to_width < from_width { Cast::TruncI } else { Cast::ExtUI }, part, from_int, to_int)?;
            part = self.shift(IntBinary::ShLI, part, to_width, filled)?;
            let or = ScalarOp::Int(IntBinary::OrI, to_width as u8, IntFlags::NONE);
            all = Some(all.map_or(Ok(part), |all| self.combine(or, all, part))?);
            filled += from_width - skipped;
        }
        self.convert(Cast::Bitcast, all.unwrap_or_default(), to_int, to)
    }

    pub(super) fn bitcast_on_terms(&mut self, op: OpId) -> Fallible {
        let (operand, result) = (self.module.operands(op)[0], self.module.result(op));
        let (ty, lanes) = (self.module.type_of(result), self.array(operand).data.to_vec());
        let (from, to) = (ScalarType::within(self.module.type_of(operand))?, ScalarType::within(ty)?);
        let shape = ty.shape().unwrap_or(&[]);
        let lane = |at: usize, machine: &mut Self| machine.bits_at(&lanes, from, at * to.width() as usize, to);
        let all: Vec<_> = (0..self.charge_array(shape)?).map(|at| lane(at, self)).collect::<Fallible<_>>()?;
        self.set_array(result, Elements::new(shape, DenseArray::of(to, &all)))
    }

    /// The bytes in which a view keeps the symbolic `value`.
    pub fn bytes_of_term(&mut self, value: Scalar, num: ScalarType, count: usize) -> Fallible<Vec<Scalar>> {
        // A narrower integer is stored with its sign, and a narrower float with zeros.
        let whole = ScalarType::Int(8 * count as u8);
        let (wide, from) = match num {
            ScalarType::Int(_) => (self.convert(Cast::ExtSI, value, num, whole)?, whole),
            ScalarType::Float(_) => (value, num),
        };
        let bytes = (0..count).map(|at| self.bits_at(&[wide], from, 8 * at, BYTE)).collect::<Fallible<Vec<_>>>()?;
        self.tracer().packed.insert((num, bytes.clone()), value);
        Ok(bytes)
    }

    /// The inverse of [`Self::bytes_of_term`], for any bytes.
    pub fn term_of_bytes(&mut self, bytes: &[Scalar], num: ScalarType) -> Fallible<Scalar> {
        if let Some(&stored) = self.tracer().packed.get(&(num, bytes.to_vec())) {
            return Ok(stored);
        }
        // Any byte can make the value poison, also one that holds none of its bits.
        let (whole, int) = (ScalarType::Int(8 * bytes.len() as u8), ScalarType::Int(num.width() as u8));
        let all = self.bits_at(bytes, BYTE, 0, whole)?;
        let own = self.convert(Cast::TruncI, all, whole, int)?;
        self.convert(Cast::Bitcast, own, int, num)
    }
}
