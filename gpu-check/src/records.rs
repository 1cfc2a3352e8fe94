//! Reads the records that the threads of a launch left: what they printed, and what their math functions gave.

use loopcheck_ir::{FloatKind, OpId, OpKind};

use crate::CannotTell;
use crate::accuracy::{Accuracy, judge};
use crate::wgsl::{RecordSite, ScalarType, Word};

/// A function such as `math.exp`, with its type and operands. A unary one has 0 as its second operand.
type FunctionCall = (OpKind, FloatKind, [u64; 2]);

/// All that a launch did besides updating its buffers. Scalars are encoded as in `Attr::Int` and `Attr::Float`.
#[derive(Default, Debug)]
pub struct Records {
    /// Each print that a thread ran, with the scalars of its operands.
    pub prints: Vec<(OpId, Vec<u64>)>,
    /// Each call with its result. One that is far less accurate than WGSL allows is not listed, so nothing excuses it.
    pub function_results: Vec<(FunctionCall, u64)>,
}

impl Records {
    pub(crate) fn read(sites: &[RecordSite], cells: &[[u8; 4]]) -> Result<Self, CannotTell> {
        let (mut records, mut cells) = (Self::default(), cells.iter().map(|&cell| u32::from_le_bytes(cell)));
        let corrupt = || CannotTell::Driver("the kernel's records are corrupt".into());
        while let Some(site) = cells.next() {
            let mut next = || cells.next().ok_or_else(corrupt);
            match sites.get(site as usize).ok_or_else(corrupt)? {
                RecordSite::Print(op, types) => {
                    let scalar = |scalar_type: &ScalarType| match scalar_type.word() {
                        Word::I32 => Ok(scalar_type.of_cell(next()?)),
                        Word::I64 => Ok(u64::from(next()?) | u64::from(next()?) << 32),
                    };
                    records.prints.push((*op, types.iter().map(scalar).collect::<Result<_, CannotTell>>()?));
                }
                &RecordSite::Function(op, kind) => records.add_call(op, kind, [next()?, next()?, next()?])?,
            }
        }
        Ok(records)
    }

    fn add_call(&mut self, op: OpKind, kind: FloatKind, cells: [u32; 3]) -> Result<(), CannotTell> {
        let [a, b, result] = cells.map(|bits| f64::from(f32::from_bits(bits)));
        let doubt = match judge(op, [a, b], result) {
            Accuracy::Within => {
                self.function_results.push(((op, kind, [kind.round(a), kind.round(b)]), kind.round(result)));
                return Ok(());
            }
            Accuracy::FarOutside => return Ok(()),
            Accuracy::Unstated => "outside the range that has a stated accuracy",
            Accuracy::JustOutside => "with an error just above the stated accuracy",
        };
        Err(CannotTell::untranslatable(format!("{} {doubt}", op.name())))
    }
}
