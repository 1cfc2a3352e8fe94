//! Adds arguments to the entry function, and makes their values on each input.
//!
//! Inputs are arguments so that they do not fold. A rule may add one at any time, from any region.

use loopcheck_interp::{Argument, Array, Cells, Input, Scalar, Style};
use loopcheck_ir::{OpKind, OpState, Type, ValueId};
use rand::Rng;

use super::Generator;
use super::constants::{awkward, interval_of, whole};
use crate::range::{INPUTS, Interval, PerInput, Size, per_input};

pub(super) struct Parameter {
    pub value: ValueId,
    /// `None` for a buffer of ordinary values, which are made at the end, and only for the inputs that are run.
    values: Option<Box<PerInput<Argument>>>,
}

fn sizes_on(shape: &[Size], input: usize) -> smallvec::SmallVec<[usize; 4]> {
    shape.iter().map(|size| size.values[input] as usize).collect()
}

impl Generator<'_, '_> {
    fn add_parameter(&mut self, ty: Type, shape: &[Size], values: Option<Box<PerInput<Argument>>>) -> ValueId {
        let body = self.body(self.entry.0);
        let value = self.add_argument(body, ty);
        self.parameters.push(Parameter { value, values });
        self.set_shape(value, shape);
        value
    }

    /// An argument in which `cell` gives each element, from the number of the input.
    pub fn argument_of(
        &mut self,
        ty: Type,
        shape: &[Size],
        mut cell: impl FnMut(&mut Self, usize) -> Scalar,
    ) -> ValueId {
        // The number of its lanes is not known, so a scalable vector is a broadcast.
        let (scalable, ty) = if ty.is_scalable() { (Some(ty), ty.element()) } else { (None, ty) };
        let mut range = [Interval::of(ty); INPUTS];
        let values = per_input(|input| {
            if ty.is_scalar() {
                let scalar = cell(self, input);
                range[input] = Interval::exact(scalar.signed());
                return scalar.into();
            }
            let array = Array::from_shape_simple_fn(&*sizes_on(shape, input), || cell(self, input));
            range[input] = interval_of(array.iter().map(|cell| cell.signed()), ty.scalar());
            array.into()
        });
        let argument = self.add_parameter(ty, shape, Some(Box::new(values)));
        if ty.as_memref().is_none() {
            self.set_range(argument, range);
        }
        let broadcast = |ty| OpState::new(OpKind::VectorBroadcast).operands(&[argument]).result(ty);
        scalable.map_or(argument, |ty| self.moved(broadcast(ty), &[], &[argument]))
    }

    /// An argument that has these whole values.
    pub fn symbol(&mut self, ty: Type, values: PerInput<i64>) -> ValueId {
        self.inputs_differ |= values != [values[0]; INPUTS];
        self.argument_of(ty, &[], |_, input| whole(ty, values[input]))
    }

    /// An argument whose elements lie in `within` wherever the current region runs. On the other inputs they may be
    /// `unsafe_value`, which exposes a transform that runs the code where the source does not.
    pub fn argument_within(
        &mut self,
        ty: Type,
        shape: &[Size],
        within: PerInput<Interval>,
        unsafe_value: i64,
    ) -> ValueId {
        self.inputs_differ = true;
        self.argument_of(ty, shape, |this, input| {
            let Interval { low, high } = within[input];
            let inside = low.wrapping_add((this.data.next_u64() % (high.abs_diff(low).saturating_add(1))) as i64);
            whole(ty.scalar(), if this.scope.runs[input] { inside } else { unsafe_value })
        })
    }

    /// An argument with any values. They are distinct and ordinary, or close to one awkward value, or a mixture.
    pub fn argument(&mut self, ty: Type, shape: &[Size]) -> ValueId {
        let (element, is_awkward) = (ty.scalar(), self.wants(|odds| odds.awkward_input));
        if ty.as_memref().is_some() && !is_awkward {
            return self.add_parameter(ty, shape, None);
        }
        let mut ordinary = Cells::new(Style::Signed, Size::product(shape).largest() as usize, self.data.next_u64());
        if !is_awkward {
            return self.argument_of(ty, shape, |_, _| ordinary.scalar(element));
        }
        self.inputs_differ = true;
        let (centre, is_close) = (awkward(element, self.data.next_u64()), self.chance(35));
        self.argument_of(ty, shape, |this, input| {
            let random = this.data.next_u64();
            match element.int_width() {
                Some(width) if is_close => {
                    let step = if centre.signed() < 0 { 1 } else { -1 };
                    Scalar::int(centre.signed() + step * (random % 4) as i64, width)
                }
                None if is_close && input > 0 => centre,
                _ if (random >> 56) % 4 < [1, 3, 4][input] => awkward(element, random),
                _ => ordinary.scalar(element),
            }
        })
    }

    /// The values of the added arguments, on each input that is worth running.
    pub fn inputs(&mut self) -> Vec<Input> {
        let mut parameters = std::mem::take(&mut self.parameters);
        let placeholder = || Argument::from(Scalar::index(0));
        let count = if self.inputs_differ { INPUTS } else { 1 };
        let input = |input| {
            let shape = |parameter: &Parameter| sizes_on(&self.shape(parameter.value), input);
            let buffers = parameters.iter().filter(|parameter| parameter.values.is_none());
            let shapes: Vec<_> = buffers.map(shape).collect();
            let count = shapes.iter().map(|shape| shape.iter().product::<usize>()).sum();
            let (mut cells, mut shapes) = (Cells::new(Style::Signed, count, self.data.next_u64()), shapes.iter());
            let argument = |parameter: &mut Parameter| match &mut parameter.values {
                Some(values) => std::mem::replace(&mut values[input], placeholder()),
                None => {
                    let element = self.builder.type_of(parameter.value).scalar();
                    cells.array(shapes.next().expect("one for each buffer"), element).into()
                }
            };
            parameters.iter_mut().map(argument).collect()
        };
        (0..count).map(input).collect()
    }
}
