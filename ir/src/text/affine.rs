//! Parses and prints affine expressions, maps and sets.
//!
//! Nothing is simplified, so printing an expression and parsing it again gives the same tree.

use smallvec::SmallVec;

use super::display::{write_int, write_list};
use super::parser::{Parsed, Parser, Use, Uses};
use crate::{AffineExpr, AffineMap, AffineOp, IntegerSet};

/// The limit on the height of an expression's tree, which bounds recursion. Each term of a sum adds one level.
const MAX_HEIGHT: u32 = 1000;

const PRODUCTS: [(&str, AffineOp); 4] =
    [("*", AffineOp::Mul), ("floordiv", AffineOp::FloorDiv), ("ceildiv", AffineOp::CeilDiv), ("mod", AffineOp::Mod)];

/// The names of the dimensions and symbols of the expressions being parsed.
#[derive(Default)]
pub(crate) struct AffineInputs<'t> {
    pub dims: Uses<'t>,
    pub symbols: Uses<'t>,
    /// True in `affine_map<...>`, which declares its names first. False in subscripts, where each new value becomes an
    /// input.
    declared: bool,
}

impl<'t> AffineInputs<'t> {
    fn find(&self, name: Use) -> Option<AffineExpr> {
        let position =
            |list: &[Use]| list.iter().position(|other| other.same_name(name)).map(|position| position as u32);
        position(&self.dims).map(AffineExpr::Dim).or_else(|| position(&self.symbols).map(AffineExpr::Symbol))
    }

    pub fn map(&self, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
        AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results)
    }

    pub fn operands(&self) -> impl Iterator<Item = Use<'t>> {
        self.dims.iter().chain(&self.symbols).copied()
    }
}

/// An expression and the height of its tree.
type Tree = (AffineExpr, u32);

/// Negates `expr`, so that `a - b` can be stored as a sum.
fn negated(expr: AffineExpr) -> AffineExpr {
    match &expr {
        AffineExpr::Const(value) => AffineExpr::Const(value.wrapping_neg()),
        AffineExpr::Binary(AffineOp::Mul, sides) if sides[1].as_const().is_some_and(|factor| factor > 1) => {
            AffineExpr::binary(AffineOp::Mul, sides[0].clone(), negated(sides[1].clone()))
        }
        _ => AffineExpr::binary(AffineOp::Mul, expr, -1),
    }
}

impl<'t> Parser<'t> {
    pub fn affine_expr(&mut self, leaves: &mut AffineInputs<'t>) -> Parsed<AffineExpr> {
        Ok(self.affine_sum(leaves)?.0)
    }

    /// Parses a list of expressions, up to and including `close`.
    pub fn affine_exprs(&mut self, leaves: &mut AffineInputs<'t>, close: &str) -> Parsed<SmallVec<[AffineExpr; 4]>> {
        let mut results = SmallVec::new();
        self.list_until(close, |parser| parser.affine_expr(leaves).map(|expr| results.push(expr)))?;
        Ok(results)
    }

    fn join(&self, op: AffineOp, lhs: Tree, rhs: Tree) -> Parsed<Tree> {
        let height = lhs.1.max(rhs.1) + 1;
        if height > MAX_HEIGHT {
            return self.fail(format_args!("this expression is more than {MAX_HEIGHT} operators deep"));
        }
        Ok(match (op, lhs.0, rhs.0) {
            // MLIR has no literal for the smallest integer, so that is printed as this difference.
            (AffineOp::Add, AffineExpr::Const(lhs), AffineExpr::Const(-1)) if lhs == -i64::MAX => (i64::MIN.into(), 0),
            (op, lhs, rhs) => (AffineExpr::binary(op, lhs, rhs), height),
        })
    }

    fn affine_sum(&mut self, leaves: &mut AffineInputs<'t>) -> Parsed<Tree> {
        let mut sum = self.affine_product(leaves)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            self.advance(1);
            let (term, height) = self.affine_product(leaves)?;
            sum =
                self.join(AffineOp::Add, sum, if sign == b'-' { (negated(term), height + 1) } else { (term, height) })?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, leaves: &mut AffineInputs<'t>) -> Parsed<Tree> {
        let mut product = self.affine_operand(leaves)?;
        while let Some(&(_, op)) = PRODUCTS.iter().find(|(token, _)| self.eat(token)) {
            let factor = self.affine_operand(leaves)?;
            product = self.join(op, product, factor)?;
        }
        Ok(product)
    }

    fn affine_operand(&mut self, leaves: &mut AffineInputs<'t>) -> Parsed<Tree> {
        let position = self.cursor.position;
        self.limit_rank(leaves.dims.len() + leaves.symbols.len())?;
        let leaf = match self.peek() {
            b'(' => {
                self.advance(1);
                let inner = self.nested(|parser| parser.affine_sum(leaves))?;
                return self.expect(")").map(|()| inner);
            }
            b'-' if self.byte(position + 1).is_ascii_digit() => self.integer()?.into(),
            b'-' => {
                self.advance(1);
                let (inner, height) = self.nested(|parser| parser.affine_operand(leaves))?;
                return Ok((negated(inner), height + 1));
            }
            b'0'..=b'9' => self.integer()?.into(),
            _ if leaves.declared => {
                let name = self.word()?;
                let Some(leaf) = leaves.find(Use { name, index: 0, position }) else {
                    return self.fail_at(position, format_args!("`{name}` is not a dimension or symbol of this map"));
                };
                leaf
            }
            _ => self.affine_value(leaves)?,
        };
        Ok((leaf, 0))
    }

    /// Parses `%value` or `symbol(%value)`. As in MLIR, the first mention of a value decides whether it is a dimension
    /// or a symbol.
    fn affine_value(&mut self, leaves: &mut AffineInputs<'t>) -> Parsed<AffineExpr> {
        let symbol = self.eat("symbol") && self.eat("(");
        let name = self.operand()?;
        if symbol {
            self.expect(")")?;
        }
        Ok(leaves.find(name).unwrap_or_else(|| {
            let list = if symbol { &mut leaves.symbols } else { &mut leaves.dims };
            list.push(name);
            (if symbol { AffineExpr::Symbol } else { AffineExpr::Dim })(list.len() as u32 - 1)
        }))
    }

    /// Parses the inputs of a map or set, such as `(d0, d1)[s0]`.
    fn affine_inputs(&mut self) -> Parsed<AffineInputs<'t>> {
        let mut leaves = AffineInputs { declared: true, ..AffineInputs::default() };
        self.expect("(")?;
        for close in [")", "]"] {
            if close == "]" && !self.eat("[") {
                break;
            }
            self.list_until(close, |parser| {
                let name = Use { position: parser.cursor.position, index: 0, name: parser.word()? };
                parser.limit_rank(leaves.dims.len() + leaves.symbols.len())?;
                if leaves.find(name).is_some() {
                    return parser.fail_at(name.position, format_args!("`{}` is declared twice", name.name));
                }
                if close == ")" { &mut leaves.dims } else { &mut leaves.symbols }.push(name);
                Ok(())
            })?;
        }
        Ok(leaves)
    }

    /// Parses a map without the `affine_map<>` around it, such as `(d0) -> (d0 + 1)`.
    pub fn bare_affine_map(&mut self) -> Parsed<AffineMap> {
        let mut leaves = self.affine_inputs()?;
        self.expect("->")?;
        self.expect("(")?;
        let results = self.affine_exprs(&mut leaves, ")")?;
        Ok(leaves.map(results))
    }

    pub(super) fn affine_map(&mut self) -> Parsed<AffineMap> {
        // Generic form repeats the same few maps, so they are cached by their text. That text ends at the second `>`,
        // since the first belongs to the arrow.
        let (start, is_inside) = (self.cursor.position, |byte| byte != b'>' && byte != b'\n');
        let end = self.scan((self.scan(start, is_inside) + 1).min(self.text.len()), is_inside) + 1;
        let spelling = self.text.get(start..end).unwrap_or("");
        if let Some(map) = self.maps.get(spelling).cloned() {
            self.advance(spelling.len());
            return Ok(map);
        }
        self.expect("<")?;
        let map = self.bare_affine_map()?;
        self.expect(">")?;
        if self.cursor.end == end && !spelling.contains('\n') {
            self.maps.insert(spelling, map.clone());
        }
        Ok(map)
    }

    pub(super) fn integer_set(&mut self) -> Parsed<IntegerSet> {
        self.expect("<")?;
        let mut leaves = self.affine_inputs()?;
        let (mut constraints, mut equalities) = (Vec::new(), Vec::new());
        self.expect_all(": (")?;
        self.list_until(")", |parser| {
            let lhs = parser.affine_expr(&mut leaves)?;
            let relation = parser.peek();
            if !matches!(relation, b'>' | b'<' | b'=') {
                return parser.expected("`>=`, `<=` or `==`");
            }
            parser.advance(1);
            parser.expect("=")?;
            let rhs = parser.affine_expr(&mut leaves)?;
            let (larger, smaller) = if relation == b'<' { (rhs, lhs) } else { (lhs, rhs) };
            constraints.push(if smaller == 0.into() { larger } else { larger + negated(smaller) });
            equalities.push(relation == b'=');
            Ok(())
        })?;
        if constraints.is_empty() {
            (constraints, equalities) = (vec![0.into()], vec![true]);
        }
        self.expect(">")?;
        Ok(IntegerSet { constraints: leaves.map(constraints), equalities: equalities.into() })
    }
}

/// Writes `expr`, and lets `leaf` write each dimension and symbol.
pub(crate) fn write_expr(out: &mut String, expr: &AffineExpr, leaf: &mut dyn FnMut(&mut String, &AffineExpr)) {
    let is_sum = |expr: &AffineExpr| matches!(expr, AffineExpr::Binary(AffineOp::Add, _));
    let is_binary = |expr: &AffineExpr| matches!(expr, AffineExpr::Binary(..));
    let mut side = |out: &mut String, before: &str, expr: &AffineExpr, parenthesise: bool| {
        out.push_str(before);
        out.extend(parenthesise.then_some('('));
        write_expr(out, expr, leaf);
        out.extend(parenthesise.then_some(')'));
    };
    match expr {
        AffineExpr::Const(i64::MIN) => out.push_str("(-9223372036854775807 - 1)"),
        AffineExpr::Const(value) => write_int(out, *value),
        AffineExpr::Dim(_) | AffineExpr::Symbol(_) => leaf(out, expr),
        AffineExpr::Binary(AffineOp::Add, sides) => {
            side(out, "", &sides[0], false);
            match subtracted(&sides[1]) {
                Some(term) => side(out, " - ", &term, is_sum(&term)),
                None => side(out, " + ", &sides[1], is_sum(&sides[1])),
            }
        }
        AffineExpr::Binary(op, sides) => match subtracted(expr) {
            Some(term) if !is_binary(&term) => side(out, "-", &term, false),
            _ => {
                side(out, "", &sides[0], is_binary(&sides[0]));
                out.extend([" ", PRODUCTS.iter().find(|(_, other)| other == op).map_or("", |(token, _)| token)]);
                side(out, " ", &sides[1], is_binary(&sides[1]));
            }
        },
    }
}

/// The expression that [`negated`] turns into `term`, if `term` reads better as a subtraction.
fn subtracted(term: &AffineExpr) -> Option<AffineExpr> {
    let positive = |expr: &AffineExpr| expr.as_const()?.checked_neg().filter(|&value| value > 0);
    match term {
        AffineExpr::Binary(AffineOp::Mul, sides) => match (&sides[0], positive(&sides[1])?) {
            (AffineExpr::Const(_) | AffineExpr::Binary(AffineOp::Mul, _), 1) => None,
            (other, factor) => Some(other.clone() * factor),
        },
        _ => positive(term).map(AffineExpr::Const),
    }
}

pub(super) fn write_plain_expr(out: &mut String, expr: &AffineExpr) {
    write_expr(out, expr, &mut |out, leaf| {
        if let AffineExpr::Dim(position) | AffineExpr::Symbol(position) = leaf {
            out.push(if matches!(leaf, AffineExpr::Dim(_)) { 'd' } else { 's' });
            write_int(out, (*position).into());
        }
    });
}

fn write_inputs(out: &mut String, map: &AffineMap) {
    write_list(out, "(", 0..map.dims, ")", |out, dim| write_plain_expr(out, &AffineExpr::Dim(dim)));
    if map.symbols > 0 {
        write_list(out, "[", 0..map.symbols, "]", |out, symbol| write_plain_expr(out, &AffineExpr::Symbol(symbol)));
    }
}

pub(crate) fn write_map(out: &mut String, map: &AffineMap) {
    write_inputs(out, map);
    write_list(out, " -> (", map.results.iter(), ")", write_plain_expr);
}

pub(super) fn write_set(out: &mut String, set: &IntegerSet) {
    write_inputs(out, &set.constraints);
    write_list(out, " : (", set.constraints.results.iter().zip(set.equalities.iter()), ")", |out, (expr, &equal)| {
        write_plain_expr(out, expr);
        out.push_str(if equal { " == 0" } else { " >= 0" });
    });
}
