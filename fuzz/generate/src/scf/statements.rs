//! Generates the contents of loop bodies: expressions, stores, branches and calls.

use loopcheck_ir::Type;

use super::memory::Element;
use super::writer::Writer;

const MAX_DEPTH: usize = 3;

impl Writer<'_, '_> {
    pub fn operand(&mut self) -> String {
        if let Some(value) = self.scope.pending.pop() {
            return value;
        }
        match self.choices.weighted(&[3, 4, 1]) {
            _ if self.choices.chance(self.odds.load) => self.load(),
            1 if !self.scope.indices.is_empty() => {
                let index = self.one_of(&self.scope.indices.clone());
                self.cast(&index.name, Type::Index, self.element)
            }
            2 => {
                let value = self.choices.pick(&[1, 0, 7, -3]);
                self.constant(value, self.element).name
            }
            _ => self.one_of(&self.scope.values.clone()),
        }
    }

    /// Combines two values. The ops let every bit of both operands affect the result, and some are not commutative, so
    /// that reordered updates change it.
    pub fn combine(&mut self, lhs: &str, rhs: &str) -> String {
        let element = self.element;
        match self.choices.weighted(&[4, 3, 5, 2]) {
            0 => self.op(format_args!("arith.addi {lhs}, {rhs} : {element}")),
            1 => self.op(format_args!("arith.subi {rhs}, {lhs} : {element}")),
            2 => {
                let three = self.constant(3, element).name;
                let scaled = self.op(format_args!("arith.muli {lhs}, {three} : {element}"));
                self.op(format_args!("arith.addi {scaled}, {rhs} : {element}"))
            }
            _ => self.op(format_args!("arith.xori {lhs}, {rhs} : {element}")),
        }
    }

    /// Combines `start` with at least `more` operands, which include all pending values.
    pub fn extend(&mut self, start: String, more: usize) -> String {
        (0..more.max(self.scope.pending.len())).fold(start, |value, _| {
            let operand = self.operand();
            self.combine(&value, &operand)
        })
    }

    pub fn expression(&mut self) -> String {
        let (first, more) = (self.operand(), self.choices.pick(&[0, 1, 1, 2]));
        self.extend(first, more)
    }

    pub fn store(&mut self) {
        let mut value = self.expression();
        let Some(cell) = self.cell(true) else { return self.scope.pending.push(value) };
        // If several iterations store to one element, the stored value usually depends on the old one. Otherwise only
        // the last store would be observable, and a repeated iteration would go unnoticed.
        if self.choices.chance(if cell.subscripts.len() < self.scope.loop_depth { 85 } else { self.odds.load }) {
            let old = self.op(format_args!("memref.load {cell}"));
            value = self.combine(&old, &value);
        }
        self.line(format_args!("memref.store {value}, {cell}"));
    }

    pub fn condition(&mut self) -> String {
        let predicate = self.choices.pick(&["slt", "sge", "eq", "ne", "sle", "sgt", "ult", "uge"]);
        if self.scope.indices.is_empty() || self.choices.chance(25) {
            let (lhs, rhs, element) = (self.load(), self.one_of(&self.scope.values.clone()), self.element);
            return self.op(format_args!("arith.cmpi {predicate}, {lhs}, {rhs} : {element}"));
        }
        let index = self.one_of(&self.scope.indices.clone());
        let limit =
            self.choices.pick(&[index.low, index.high, index.low + 1, index.high + 1, (index.low + index.high) / 2, 0]);
        let limit = self.constant(limit, Type::Index).name;
        self.op(format_args!("arith.cmpi {predicate}, {}, {limit} : index", index.name))
    }

    pub fn yield_values(&mut self, values: &[String]) {
        let types = if values.is_empty() { String::new() } else { format!(" : {}", self.elements(values.len())) };
        self.line(format_args!("scf.yield {}{types}", values.join(", ")));
    }

    /// Writes the body and the closing brace of a region that yields `results` values.
    pub fn branch_body(&mut self, results: usize) {
        self.nested(|this| {
            if results == 0 || this.choices.chance(30) {
                this.statement();
                this.store_pending();
            }
            let value = |this: &mut Self| match this.choices.chance(30) {
                true => this.one_of(&this.scope.values.clone()),
                false => this.expression(),
            };
            let values: Vec<_> = (0..results).map(|_| value(this)).collect();
            this.yield_values(&values);
        });
        self.line("}");
    }

    fn branch(&mut self) {
        let count = self.choices.pick(&[0, 0, 1, 1, 2]);
        let types = if count == 0 { String::new() } else { format!("-> ({})", self.elements(count)) };
        let results = match self.choices.weighted(&[8, 1, 1]) {
            1 if !self.scope.indices.is_empty() => {
                let index = self.one_of(&self.scope.indices.clone());
                let types = types.replace(['(', ')'], "");
                let results = self.op_with_results(count, format_args!("scf.index_switch {} {types}", index.name));
                for case in [format!("case {}", index.low), format!("case {}", index.low + 2), "default".into()] {
                    self.line(format_args!("{case} {{"));
                    self.branch_body(count);
                }
                results
            }
            2 => {
                let results = self.op_with_results(count, format_args!("scf.execute_region {types} {{"));
                self.branch_body(count);
                results
            }
            _ => {
                let condition = self.condition();
                let results = self.op_with_results(count, format_args!("scf.if {condition} {types} {{"));
                self.branch_body(count);
                if count > 0 || self.choices.chance(40) {
                    self.line("else {");
                    self.branch_body(count);
                }
                results
            }
        };
        self.add_results(results);
    }

    /// Calls a new function that loads an element and may store to it. The function may leave an argument unused, which
    /// dead value removal looks for.
    fn call(&mut self) {
        let written = self.choices.chance(50).then(|| self.cell(true)).flatten();
        let store = if written.is_some() { "memref.store %sum, CELL" } else { "" };
        let Some(Element { buffer, subscripts }) = written.or_else(|| self.cell(false)) else { return };
        let (name, element, ty) = (format!("{}_{}", self.name, self.helpers.len()), self.element, buffer.ty);
        let indices: Vec<_> = (0..subscripts.len()).map(|position| format!("%i{position}")).collect();
        let cell = format!("%buffer[{}] : {ty}", indices.join(", "));
        let parameters: String = indices.iter().map(|index| format!(", {index}: index")).collect();
        let (store, other) = (store.replace("CELL", &cell), self.choices.pick(&["%old", "%x", "%y"]));
        self.helpers.push(format!(
            "func.func private @{name}(%x: {element}, %y: {element}, %buffer: {ty}{parameters}) -> ({element}, {element}) {{
               %old = memref.load {cell}
               %sum = arith.addi %old, %x : {element}
               {store}
               return %sum, {other} : {element}, {element}
             }}\n"
        ));
        let arguments = [vec![self.operand(), self.operand(), buffer.name], subscripts].concat().join(", ");
        let signature =
            format!("({element}, {element}, {ty}{}) -> ({element}, {element})", ", index".repeat(indices.len()));
        let results = self.op_with_results(2, format_args!("func.call @{name}({arguments}) : {signature}"));
        self.add_results(results);
    }

    /// Brings `results` into scope. Most become pending, and so are used later. The others may stay unused, for passes
    /// that remove unused results.
    pub fn add_results(&mut self, results: Vec<String>) {
        for result in results {
            self.scope.pending.extend((!self.choices.chance(self.odds.unused_result)).then(|| result.clone()));
            self.scope.values.push(result);
        }
    }

    /// Stores a combination of the pending values, so that they are observable.
    pub fn store_pending(&mut self) {
        if !self.scope.pending.is_empty() {
            self.store();
        }
    }

    pub fn statement(&mut self) {
        let odds = self.odds;
        if self.choices.chance(odds.local_buffer) {
            self.allocate();
        }
        if self.choices.chance(odds.view) {
            self.view();
        }
        // A branch counts towards `loop_depth`, which limits how deep branches nest.
        let has_room = self.scope.loop_depth < MAX_DEPTH;
        if has_room && self.choices.chance(odds.branch) {
            self.scope.loop_depth += 1;
            self.branch();
            self.scope.loop_depth -= 1;
        } else if has_room && self.choices.chance(odds.imperfect) {
            self.any_loop(1);
        } else if self.choices.chance(odds.call) {
            self.call();
        } else {
            self.store();
        }
    }

    pub fn statements(&mut self) {
        (0..self.choices.pick(&[1, 1, 2])).for_each(|_| self.statement());
    }
}
