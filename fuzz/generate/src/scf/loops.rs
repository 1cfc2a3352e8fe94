//! Generates `scf.for`, `scf.while`, `scf.parallel` and `scf.forall` loops over memrefs.

use loopcheck_ir::Type;

use super::memory::Element;
use super::ranges::Range;
use super::writer::{Bounded, Writer};

/// The attribute by which a transform script finds the loop to transform.
pub(super) const MARK: &str = "chosen";

fn assignments(names: &[String], values: &[String]) -> String {
    names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

impl Writer<'_, '_> {
    /// The text of the [`MARK`] attribute if the loop that starts here is to be marked, and otherwise nothing.
    fn mark(&mut self) -> String {
        if std::mem::take(&mut self.marks_next_loop) { format!(" {{{MARK}}}") } else { String::new() }
    }

    pub fn any_loop(&mut self, depth: usize) {
        let results = match self.choices.weighted(&self.odds.loops) {
            0 => self.for_nest(depth),
            1 => self.while_loop(),
            kind => {
                let ranges = self.parallel_ranges(depth);
                self.parallel_nest(&ranges, kind == 3)
            }
        };
        self.add_results(results);
    }

    fn initial_values(&mut self, count: usize) -> Vec<String> {
        let value = |this: &mut Self| {
            if this.choices.chance(50) { this.one_of(&this.scope.values.clone()) } else { this.operand() }
        };
        (0..count).map(|_| value(self)).collect()
    }

    pub fn for_nest(&mut self, depth: usize) -> Vec<String> {
        let count = if self.choices.chance(self.odds.iter_args) { self.choices.pick(&[1, 1, 2, 3]) } else { 0 };
        let inits = self.initial_values(count);
        // All bounds are computed before the outermost loop, so that the nest is perfect.
        let ranges: Vec<_> = (0..depth).map(|_| self.counter_range()).collect();
        self.for_loop(&ranges, &inits, &mut Vec::new())
    }

    /// Brings an induction variable into scope as an `index`. It may first be scaled or shifted, which gives range
    /// folding something to move into the bounds.
    fn add_induction_variable(&mut self, range: &Range, name: &str) {
        let (ty, mut variable) = (range.ty, range.variable(name));
        while self.choices.chance(self.odds.scaled_variable) && variable.low.abs().max(variable.high) < 25 {
            let (op, value) = (self.choices.pick(&["addi", "muli"]), self.choices.pick(&[2, 3, 1, -1, -2, 0]));
            let operand = if self.choices.chance(30) { self.symbol(ty, value, 1) } else { self.constant(value, ty) };
            let apply = |lhs: i64, rhs: i64| if op == "addi" { lhs + rhs } else { lhs * rhs };
            let ends =
                [variable.low, variable.high].map(|end| [apply(end, operand.low), apply(end, operand.high)]).concat();
            let name = self.op(format_args!("arith.{op} {}, {} : {ty}", variable.name, operand.name));
            variable = Bounded {
                name,
                low: ends.iter().copied().fold(i64::MAX, i64::min),
                high: ends.into_iter().fold(i64::MIN, i64::max),
            };
        }
        if ty != Type::Index {
            let cast = if range.is_unsigned && variable.low >= 0 { "index_castui" } else { "index_cast" };
            variable.name = self.op(format_args!("arith.{cast} {} : {ty} to index", variable.name));
        }
        self.scope.indices.push(variable);
    }

    /// Computes a value from the loop's own bounds. Passes have to match, remap or hoist such uses.
    fn use_bounds(&mut self, Range { lower, upper, step, ty, .. }: &Range, variable: &str) {
        let (lower, upper, step) = (&lower.name, &upper.name, &step.name);
        let value = match self.choices.below(5) {
            0 | 1 if *ty == Type::Index => {
                let (op, rest) = self.choices.pick(&[
                    ("min", "s1 - d0"),
                    ("min", "s1 - d0"),
                    ("max", "s1 - d0"),
                    ("min", "d0 - s2 + 1"),
                ]);
                self.op(format_args!(
                    "affine.{op} affine_map<(d0)[s0, s1, s2] -> (s0, {rest})>({variable})[{step}, {upper}, {lower}]"
                ))
            }
            // The divisor is zero only if the loop is empty.
            2 => {
                let (length, op) = (
                    self.op(format_args!("arith.subi {upper}, {lower} : {ty}")),
                    self.choices.pick(&["divui", "remui", "ceildivui"]),
                );
                self.op(format_args!("arith.{op} {step}, {length} : {ty}"))
            }
            _ => self.one_of(&[upper, lower, step]).clone(),
        };
        let value = self.cast(&value, *ty, self.element);
        self.scope.pending.push(value);
    }

    fn next_values(&mut self, carried: &[String], variable: (&str, Type)) -> Vec<String> {
        let mut next = |position: usize| match self.choices.chance(self.odds.recurrence).then(|| self.choices.below(4))
        {
            None => self.extend(carried[position].clone(), 1),
            Some(0) => carried[(position + 1) % carried.len()].clone(),
            Some(1) => self.cast(variable.0, variable.1, self.element),
            Some(2) => self.one_of(&self.scope.values.clone()),
            Some(_) => self.extend(carried[(position + 1) % carried.len()].clone(), 1),
        };
        (0..carried.len()).map(&mut next).collect()
    }

    fn for_loop(&mut self, ranges: &[Range], inits: &[String], outer: &mut Vec<(Range, String)>) -> Vec<String> {
        let (range @ Range { lower, upper, step, ty, is_unsigned }, mark) = (&ranges[0], self.mark());
        let (variable, carried) = (self.fresh(), self.fresh_names(inits.len()));
        let mut head = format!("scf.for{} {variable} = ", if *is_unsigned { " unsigned" } else { "" });
        head += &format!("{} to {} step {}", lower.name, upper.name, step.name);
        if !inits.is_empty() {
            head += &format!(" iter_args({}) -> ({})", assignments(&carried, inits), self.elements(inits.len()));
        }
        let results = self.op_with_results(inits.len(), format_args!("{head} : {ty} {{"));
        self.nested(|this| {
            this.scope.loop_depth += 1;
            this.scope.values.extend(carried.iter().cloned());
            outer.push((range.clone(), variable.clone()));
            if ranges.len() > 1 {
                let inner = this.for_loop(&ranges[1..], &carried, outer);
                return this.yield_values(&inner);
            }
            outer.iter().for_each(|(range, variable)| this.add_induction_variable(range, variable));
            if this.choices.chance(this.odds.bound_in_body) {
                let (range, variable) = this.one_of(outer);
                this.use_bounds(&range, &variable);
            }
            if carried.is_empty() || this.choices.chance(50) {
                this.statements();
            }
            if carried.is_empty() {
                this.store_pending();
            }
            let next = this.next_values(&carried, (&variable, *ty));
            this.yield_values(&next);
        });
        self.line(format_args!("}}{mark}"));
        results
    }

    /// Writes an `scf.while` that counts. Its `scf.condition` may forward values other than the region's arguments, and
    /// may forward a value twice.
    fn while_loop(&mut self) -> Vec<String> {
        let range @ Range { ty, .. } = self.counter_range();
        let count = self.choices.pick(&[1, 0, 2]);
        let (inits, before, counter) = (self.initial_values(count), self.fresh_names(count), self.fresh());
        let passed = self.choices.pick(&[count, count, count + 1, count + 2]);
        let types = |count: usize| format!("{ty}{}", format!(", {}", self.element).repeat(count));
        let (inputs, outputs) = (types(count), types(passed));
        let starts = assignments(
            &[std::slice::from_ref(&counter), &before[..]].concat(),
            &[std::slice::from_ref(&range.lower.name), &inits[..]].concat(),
        );
        let mut results =
            self.op_with_results(1 + passed, format_args!("scf.while ({starts}) : ({inputs}) -> ({outputs}) {{"));
        self.nested(|this| {
            this.scope.loop_depth += 1;
            let (sign, upper) = (if range.is_unsigned { 'u' } else { 's' }, &range.upper.name);
            let test = if this.choices.chance(25) {
                format!("gt, {upper}, {counter}")
            } else {
                format!("lt, {counter}, {upper}")
            };
            let continues = this.op(format_args!("arith.cmpi {sign}{test} : {ty}"));
            this.scope.values.extend(before.iter().cloned());
            if passed > count && this.choices.chance(60) {
                let chosen = this.op(format!("scf.if {continues} -> {} {{", this.element));
                this.branch_body(1);
                this.line("else {");
                this.branch_body(1);
                this.scope.values.extend([chosen.clone(), chosen]);
            }
            let nearest: Vec<_> = this.scope.values.iter().rev().take(3).cloned().collect();
            let mut value = |position: usize| {
                before.get(position).filter(|_| passed == count).cloned().unwrap_or_else(|| this.one_of(&nearest))
            };
            let values: String = (0..passed).map(|position| format!(", {}", value(position))).collect();
            this.line(format_args!("scf.condition({continues}) {counter}{values} : {outputs}\n}} do {{"));
        });
        self.nested(|this| {
            this.scope.loop_depth += 1;
            let (counter, after) = (this.fresh(), this.fresh_names(passed));
            let arguments: String = after.iter().map(|name| format!(", {name}: {}", this.element)).collect();
            this.line(format_args!("^body({counter}: {ty}{arguments}):"));
            this.add_induction_variable(&range, &counter);
            this.scope.values.extend(after.iter().cloned());
            this.scope.pending.extend(after.iter().skip(count).cloned());
            this.statements();
            this.store_pending();
            let next: String =
                this.next_values(&after[..count], (&counter, ty)).iter().map(|it| format!(", {it}")).collect();
            let counted = this.op(format_args!("arith.addi {counter}, {} : {ty}", range.step.name));
            this.line(format_args!("scf.yield {counted}{next} : {inputs}\n}}"));
        });
        results[0] = self.cast(&results[0].clone(), ty, self.element);
        results
    }

    pub fn parallel_ranges(&mut self, depth: usize) -> Vec<Range> {
        (0..depth).map(|_| self.index_range(if depth > 2 { 4 } else { 9 })).collect()
    }

    /// Enters a parallel body. If some buffer may be written, each iteration gets one element of it for itself. All
    /// other outer buffers are only read.
    fn partition(&mut self, variables: &[Bounded]) {
        let buffer = self.buffer(Some(variables.len()), true);
        let (mut order, mut subscripts) = (variables.to_vec(), Vec::new());
        if self.choices.chance(self.odds.complex_subscript) {
            order.reverse();
        }
        for (variable, &size) in order.iter().zip(buffer.iter().flat_map(|buffer| &buffer.shape)) {
            subscripts.extend(self.shift_into_bounds(variable, size));
        }
        let cell = buffer.filter(|_| subscripts.len() == variables.len()).map(|buffer| Element { buffer, subscripts });
        self.scope.partitioned.extend(cell.iter().map(|cell| cell.buffer.root.clone()));
        self.scope.private_element = cell;
        self.scope.indices.extend(variables.iter().cloned());
        self.scope.loop_depth += variables.len();
        self.scope.parallel_depth += 1;
    }

    /// Writes an `scf.parallel` or `scf.forall` over `ranges`. Sometimes the first range gets a loop of its own, around
    /// a second loop for the rest.
    pub fn parallel_nest(&mut self, ranges: &[Range], is_forall: bool) -> Vec<String> {
        let count =
            if !is_forall && self.choices.chance(self.odds.reduction) { self.choices.pick(&[1, 1, 2]) } else { 0 };
        let (inits, names) = (self.initial_values(count), self.fresh_names(ranges.len()));
        let cut = if count == 0 && ranges.len() > 1 && self.choices.chance(20) { 1 } else { 0 };
        let (mut results, mut ends) = (Vec::new(), String::new());
        for part in [0..cut, cut..ranges.len()].into_iter().filter(|part| !part.is_empty()) {
            let is_literal = is_forall && self.choices.chance(80);
            let show = |number: &Bounded| {
                if is_literal && number.low == number.high { number.low.to_string() } else { number.name.clone() }
            };
            let list = |of: fn(&Range) -> &Bounded| {
                ranges[part.clone()].iter().map(of).map(show).collect::<Vec<_>>().join(", ")
            };
            let bounds =
                format!("({}) to ({}) step ({})", list(|it| &it.lower), list(|it| &it.upper), list(|it| &it.step));
            let reduced = if count == 0 {
                String::new()
            } else {
                format!("init ({}) -> ({})", inits.join(", "), self.elements(count))
            };
            let op = if is_forall { "forall" } else { "parallel" };
            results = self
                .op_with_results(count, format_args!("scf.{op} ({}) = {bounds} {reduced} {{", names[part].join(", ")));
            ends = format!("}}{}\n{ends}", self.mark());
        }
        self.nested(|this| {
            this.partition(&ranges.iter().zip(&names).map(|(range, name)| range.variable(name)).collect::<Vec<_>>());
            if count == 0 || this.choices.chance(50) {
                this.statements();
            }
            if count == 0 { this.store_pending() } else { this.reduce(count) }
        });
        self.line(ends);
        results
    }

    /// Writes a perfect nest of `scf.for` whose iterations are independent.
    pub fn sequential_nest(&mut self, ranges: &[Range]) {
        let (names, mut ends) = (self.fresh_names(ranges.len()), String::new());
        for (Range { lower, upper, step, .. }, name) in ranges.iter().zip(&names) {
            self.line(format_args!("scf.for {name} = {} to {} step {} {{", lower.name, upper.name, step.name));
            ends = format!("}}{}\n{ends}", self.mark());
        }
        self.nested(|this| {
            this.partition(&ranges.iter().zip(&names).map(|(range, name)| range.variable(name)).collect::<Vec<_>>());
            this.store();
        });
        self.line(ends);
    }

    fn reduce(&mut self, count: usize) {
        let (values, element) = ((0..count).map(|_| self.expression()).collect::<Vec<_>>(), self.element);
        let mut region = |_| {
            let (op, names) =
                (self.choices.pick(&["addi", "addi", "xori", "muli", "maxsi", "minui"]), self.fresh_names(3));
            let [lhs, rhs, both] = &names[..] else { unreachable!("three were asked for") };
            format!(
                "{{\n^bb0({lhs}: {element}, {rhs}: {element}):\n{both} = arith.{op} {lhs}, {rhs} : {element}\nscf.reduce.return {both} : {element}\n}}"
            )
        };
        let regions = (0..count).map(&mut region).collect::<Vec<_>>().join(", ");
        self.line(format_args!("scf.reduce({} : {}) {regions}", values.join(", "), self.elements(count)));
    }
}
