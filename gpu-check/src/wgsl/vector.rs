//! Translates the `vector` ops that rearrange elements, and those that create and apply masks.
//!
//! Where types and attributes fix the positions, the result only names the operands' variables, and no code is emitted.

use loopcheck_ir::dialect::Mixed;
use loopcheck_ir::dialect::arith::IntPredicate;
use loopcheck_ir::{Attr, OpId, OpKind, ValueId};

use super::scalar::{bitcast, bool_to_i1};
use super::shapes::{count, indices, position, shape_of};
use super::{ScalarType, Translated, Translator, Value, Word, untranslatable};

/// A part of a vector that an extract or insert may name.
struct Candidate {
    first_element: usize,
    /// The WGSL condition that it is the part named, unless that is certain.
    condition: Option<String>,
}

impl Translator<'_> {
    pub(super) fn shape(&self, value: ValueId) -> Translated<&'static [i64]> {
        shape_of(self.module.type_of(value))
    }

    pub(super) fn ints(&self, op: OpId, name: &str) -> Vec<i64> {
        self.module.attr(op, name).and_then(Attr::to_ints).unwrap_or_default()
    }

    pub(super) fn rearrange(&mut self, op: OpId) -> Translated {
        let (module, result) = (self.module, self.module.result(op));
        // The elements of all operands, one operand after the other.
        let mut all = Vec::new();
        for &operand in module.operands(op) {
            all.extend(self.elements(operand)?);
        }
        let (from, to) = (module.operands(op).first().map_or(Ok(&[][..]), |&it| self.shape(it))?, self.shape(result)?);
        let picked = |pick: &dyn Fn(&[i64]) -> usize| indices(to).map(|index| all[pick(&index)].clone()).collect();
        let elements = match module.kind(op) {
            OpKind::VectorStep => (0..to[0]).map(|step| self.store_in_variable(&Value::index(step))).collect(),
            OpKind::VectorBroadcast | OpKind::VectorSplat => picked(&|index| {
                position(
                    from,
                    index[to.len() - from.len()..].iter().zip(from).map(|(subscript, size)| subscript % size),
                )
            }),
            OpKind::VectorTranspose => {
                let permutation = self.ints(op, "permutation");
                let axis_of = |axis| permutation.iter().position(|&it| it == axis).expect("a verified permutation");
                picked(&|index| position(from, (0..from.len() as i64).map(|axis| index[axis_of(axis)])))
            }
            OpKind::VectorExtractStridedSlice => {
                let offsets = self.ints(op, "offsets");
                picked(&|index| position(from, index.iter().zip(offsets.iter().chain(&[0; 64])).map(|(a, b)| a + b)))
            }
            OpKind::VectorInsertStridedSlice => {
                let (offsets, mut whole) = (self.ints(op, "offsets"), all.split_off(count(from)));
                for (index, element) in indices(from).zip(all) {
                    let index = std::iter::repeat_n(0, to.len() - from.len()).chain(index);
                    whole[position(to, index.zip(&offsets).map(|(subscript, offset)| subscript + offset))] = element;
                }
                whole
            }
            OpKind::VectorShuffle => {
                let (rows, row) = (self.ints(op, "mask"), &to[1..]);
                // A row of -1 is poison, for which any row will do.
                picked(&|index| {
                    rows[index[0] as usize].max(0) as usize * count(row) + position(row, index[1..].to_vec())
                })
            }
            OpKind::VectorInterleave => picked(&|index| {
                let at = position(to, index.to_vec());
                at % 2 * count(from) + at / 2
            }),
            _ => all,
        };
        self.set_elements(result, elements)
    }

    /// Translates an op that deals the elements of its operand out to its results in turn.
    pub(super) fn split(&mut self, op: OpId) -> Translated {
        let (source, results) = (self.elements(self.module.operands(op)[0])?, self.module.results(op));
        results.iter().enumerate().try_for_each(|(first, &result)| {
            self.set_elements(result, source.iter().skip(first).step_by(results.len()).cloned().collect())
        })
    }

    /// Returns the parts of a vector of shape `shape` that the position of an extract or insert may name. A position
    /// that is out of range gives poison, so it may name any part or none.
    fn candidates(&mut self, op: OpId, dynamic: &[ValueId], shape: &[i64]) -> Translated<Vec<Candidate>> {
        let list = match self.module.kind(op) {
            OpKind::VectorExtract | OpKind::VectorInsert => Mixed::list(self.module, op, "static_position", dynamic),
            _ => dynamic.iter().copied().map(Mixed::Dynamic).collect(),
        };
        let (subscripts, (outer, inner)) = (self.mixed(&list)?, shape.split_at(list.len()));
        let candidate = |(part, index): (usize, Vec<i64>)| {
            let mut tests = Vec::new();
            for (subscript, wanted) in subscripts.iter().zip(index) {
                match subscript.as_constant() {
                    Some(known) => (known == wanted).then_some(())?,
                    None => tests.push(format!("({} == {wanted})", subscript.low_i32())),
                }
            }
            Some(Candidate {
                first_element: part * count(inner),
                condition: (!tests.is_empty()).then(|| tests.join(" & ")),
            })
        };
        Ok(indices(outer).enumerate().filter_map(candidate).collect())
    }

    /// Replaces each of `old` by its counterpart in `new`, if the WGSL `condition` holds or there is none.
    fn replace_if(&mut self, condition: Option<&str>, old: &mut [Value], new: &[Value]) {
        for (old, new) in old.iter_mut().zip(new) {
            *old = condition.map_or_else(|| new.clone(), |condition| self.choose(&bool_to_i1(condition), new, old));
        }
    }

    pub(super) fn extract(&mut self, op: OpId) -> Translated {
        let (operands, result) = (self.module.operands(op), self.module.result(op));
        let source = self.elements(operands[0])?;
        let mut part = source[..count(self.shape(result)?)].to_vec();
        for Candidate { first_element, condition } in self.candidates(op, &operands[1..], self.shape(operands[0])?)? {
            self.replace_if(condition.as_deref(), &mut part, &source[first_element..]);
        }
        self.set_elements(result, part)
    }

    pub(super) fn insert(&mut self, op: OpId) -> Translated {
        let (operands, result) = (self.module.operands(op), self.module.result(op));
        let (part, mut whole) = (self.elements(operands[0])?, self.elements(operands[1])?);
        for Candidate { first_element, condition } in self.candidates(op, &operands[2..], self.shape(result)?)? {
            self.replace_if(condition.as_deref(), &mut whole[first_element..], &part);
        }
        self.set_elements(result, whole)
    }

    /// The elements lie one after the other, with the first in the lowest bits.
    pub(super) fn vector_bitcast(&mut self, op: OpId) -> Translated {
        let (operand, result) = (self.module.operands(op)[0], self.module.result(op));
        let (from, to) = (self.scalar_type(operand)?, self.scalar_type(result)?);
        let source: Vec<_> = self.elements(operand)?.iter().map(|element| self.text(element)).collect();
        let (word, mut elements) = (if from.width > to.width { from.word() } else { to.word() }, Vec::new());
        for start in (0..count(self.shape(result)?) as u32).map(|position| position * to.width) {
            let piece = |position: u32| {
                let bits = from.zero_extended(&source[position as usize], word);
                match (position * from.width).checked_sub(start) {
                    Some(left) => format!("({bits} << {left}u)"),
                    None => format!("i{word}(u{word}({bits}) >> {}u)", start - position * from.width),
                }
            };
            let pieces: Vec<_> = (start / from.width..(start + to.width).div_ceil(from.width)).map(piece).collect();
            let bits = format!("i{}({})", to.word(), pieces.join(" | "));
            elements.push(self.computed(to.word(), &bitcast(ScalarType::INDEX, to, &bits)));
        }
        self.set_elements(result, elements)
    }

    pub(super) fn create_mask(&mut self, op: OpId) -> Translated {
        let (module, result) = (self.module, self.module.result(op));
        let bounds = match module.kind(op) {
            OpKind::VectorConstantMask => self.ints(op, "mask_dim_sizes").into_iter().map(Value::index).collect(),
            _ => self.get_all(module.operands(op))?,
        };
        let mut elements = Vec::new();
        for index in indices(self.shape(result)?) {
            // A mask of rank 0 has one bound, as if it had one dimension of size 1.
            let is_within = |(bound, &subscript)| {
                format!("({})", Value::compare(IntPredicate::Slt, &Value::index(subscript), bound))
            };
            let tests: Vec<_> = bounds.iter().zip(index.iter().chain(&[0])).map(is_within).collect();
            elements.push(self.computed(Word::I32, &bool_to_i1(&tests.join(" & "))));
        }
        self.set_elements(result, elements)
    }

    /// Translates `vector.mask`. The op in it takes the mask out of the state.
    pub(super) fn masked(&mut self, op: OpId) -> Translated {
        let (module, operands) = (self.module, self.module.operands(op));
        let mask = self.elements(operands[0])?;
        self.state.mask = Some(mask.clone());
        let terminator = self.block(module.body(op))?;
        let masked = module.first_op(module.body(op)).filter(|&first| first != terminator);
        if let (Some(masked), Some(_)) = (masked, self.state.mask.take()) {
            return untranslatable(format!("vector.mask around {}", module.kind(masked).name()));
        }
        let yielded = self.get_all(module.operands(terminator))?;
        self.bind(module.results(op), &yielded);
        let Some(&pass_through) = operands.get(1) else { return Ok(()) };
        let choices = yielded[0].elements().iter().zip(self.elements(pass_through)?);
        let elements = mask.iter().zip(choices).map(|(bit, (active, other))| self.choose(&bit.text(), active, &other));
        let elements = elements.collect();
        self.set_elements(module.result(op), elements)
    }
}
