//! Generates `scf.for` and `scf.forall` loops that carry tensors and update them slice by slice.

use loopcheck_ir::{DYNAMIC, Type};

use super::ranges::Range;
use super::writer::{Bounded, Writer};

const CELLS: i64 = 32;

#[derive(Clone)]
struct Tensor {
    name: String,
    ty: Type,
}

impl Writer<'_, '_> {
    fn tensor(&mut self) -> Tensor {
        let (ty, dynamic) = (Type::tensor(&[CELLS], self.element), Type::tensor(&[DYNAMIC], self.element));
        let name = self.array(ty, &[CELLS]);
        match self.choices.chance(self.odds.dynamic_shape) {
            true => Tensor { name: self.op(format_args!("tensor.cast {name} : {ty} to {dynamic}")), ty: dynamic },
            false => Tensor { name, ty },
        }
    }

    /// Returns the text of the loop's `iter_args` or `shared_outs` list, and the block arguments that it defines.
    fn carried_tensors(&mut self, inits: &[Tensor]) -> (String, Vec<Tensor>) {
        let carried: Vec<_> = inits.iter().map(|init| Tensor { name: self.fresh(), ty: init.ty }).collect();
        let pairs: Vec<_> =
            carried.iter().zip(inits).map(|(it, init)| format!("{} = {}", it.name, init.name)).collect();
        (format!("({}) -> ({})", pairs.join(", "), types(inits)), carried)
    }

    fn extract(&mut self, Tensor { name, ty }: &Tensor, at: i64) -> String {
        let at = self.constant(at, Type::Index).name;
        self.op(format_args!("tensor.extract {name}[{at}] : {ty}"))
    }

    /// Extracts a slice of `width` elements from `from`, and changes one of them.
    fn updated_slice(&mut self, from: &Tensor, offset: &str, width: i64) -> Tensor {
        let ty = Type::tensor(&[width], self.element);
        let name =
            self.op(format_args!("tensor.extract_slice {}[{offset}] [{width}] [1] : {} to {ty}", from.name, from.ty));
        let slice = Tensor { name, ty };
        let [read, written] = [(); 2].map(|()| self.choices.between(0, width - 1));
        let (old, written) = (self.extract(&slice, read), self.constant(written, Type::Index).name);
        let index = self.scope.indices[self.scope.indices.len() - 1].name.clone();
        let index = self.cast(&index, Type::Index, self.element);
        self.scope.pending.push(index);
        let new = self.extend(old, 1);
        Tensor { name: self.op(format_args!("tensor.insert {new} into {}[{written}] : {ty}", slice.name)), ty }
    }

    fn offset(&mut self, variable: &Bounded, width: i64) -> String {
        self.shift_into_bounds(variable, CELLS - width).expect("a range spans less than a tensor")
    }

    fn tensor_for(&mut self, inits: &[Tensor]) -> Vec<String> {
        let (range, variable, (list, mut carried)) = (self.index_range(6), self.fresh(), self.carried_tensors(inits));
        let bounds = format!("{} to {} step {}", range.lower.name, range.upper.name, range.step.name);
        let results =
            self.op_with_results(inits.len(), format_args!("scf.for {variable} = {bounds} iter_args{list} {{"));
        self.nested(|this| {
            let variable = range.variable(&variable);
            this.scope.indices.push(variable.clone());
            for _ in 0..this.choices.pick(&[1, 2, 2, 3]) {
                let (position, width) = (this.choices.below(carried.len()), this.choices.between(1, 3));
                let offset = |this: &mut Self| match this.choices.chance(25) {
                    true => this.offset(&variable, width),
                    false => this.choices.between(0, 5).to_string(),
                };
                if this.choices.chance(20) {
                    let (other, at) = (this.one_of(&carried), this.choices.between(0, 5));
                    let value = match this.choices.chance(25) {
                        true => {
                            let zero = this.constant(0, Type::Index).name;
                            let size = this.op(format_args!("tensor.dim {}, {zero} : {}", other.name, other.ty));
                            this.cast(&size, Type::Index, this.element)
                        }
                        false => this.extract(&other, at),
                    };
                    this.scope.pending.push(value);
                }
                let (into, from) = (carried[position].clone(), offset(this));
                let slice = this.updated_slice(&into, &from, width);
                let to = if this.choices.chance(15) { offset(this) } else { from };
                let place = format!("{}[{to}] [{width}] [1] : {} into {}", into.name, slice.ty, into.ty);
                carried[position].name = this.op(format_args!("tensor.insert_slice {} into {place}", slice.name));
            }
            if carried.iter().all(|it| it.ty == carried[0].ty) && this.choices.chance(this.odds.recurrence) {
                carried.rotate_left(1);
            }
            let names: Vec<_> = carried.iter().map(|it| it.name.as_str()).collect();
            this.line(format_args!("scf.yield {} : {}", names.join(", "), types(inits)));
        });
        results
    }

    /// No iteration inserts more elements than the loop's step, so the inserted slices do not overlap.
    fn tensor_forall(&mut self, inits: &[Tensor]) -> Vec<String> {
        let (range, variable, (list, carried)) = (self.index_range(6), self.fresh(), self.carried_tensors(inits));
        let Range { lower, upper, step, .. } = &range;
        let [lower, upper, by] =
            [lower, upper, step].map(|it| if it.low == it.high { it.low.to_string() } else { it.name.clone() });
        let results = self.op_with_results(
            inits.len(),
            format_args!("scf.forall ({variable}) = ({lower}) to ({upper}) step ({by}) shared_outs{list} {{"),
        );
        self.nested(|this| {
            let variable = range.variable(&variable);
            this.scope.indices.push(variable.clone());
            this.scope.parallel_depth += 1;
            let mut inserts = Vec::new();
            for into in &carried {
                if !this.choices.chance(this.odds.unused_result) {
                    let (width, offset) = (this.choices.between(1, step.low), this.offset(&variable, step.low));
                    let from = if this.choices.chance(50) { into.clone() } else { this.tensor() };
                    let slice = this.updated_slice(&from, &offset, width);
                    let place = format!("{}[{offset}] [{width}] [1] : {} into {}", into.name, slice.ty, into.ty);
                    let position = this.choices.below(inserts.len() + 1);
                    inserts.insert(position, format!("tensor.parallel_insert_slice {} into {place}\n", slice.name));
                }
            }
            this.line(format_args!("scf.forall.in_parallel {{\n{}}}", inserts.concat()));
        });
        results
    }

    /// Writes one or two loops, the second on the results of the first. Returns the last loop's results with their
    /// types.
    pub fn tensor_loops(&mut self) -> Vec<(String, String)> {
        let mut tensors: Vec<_> = (0..self.choices.pick(&[1, 2, 2, 3])).map(|_| self.tensor()).collect();
        for _ in 0..self.choices.pick(&[1, 1, 2]) {
            let is_for = self.choices.weighted(&self.odds.loops) == 0;
            let names = if is_for { self.tensor_for(&tensors) } else { self.tensor_forall(&tensors) };
            self.line("}");
            tensors.iter_mut().zip(names).for_each(|(tensor, name)| tensor.name = name);
        }
        tensors.into_iter().map(|it| (it.name, it.ty.to_string())).collect()
    }
}

fn types(tensors: &[Tensor]) -> String {
    tensors.iter().map(|it| it.ty.to_string()).collect::<Vec<_>>().join(", ")
}
