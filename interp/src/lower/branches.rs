//! Joins each jump with the instructions around it: the comparison before it, and the `Charge` at which it arrives.
//!
//! The joined instructions stay in place, for the runs that the inner loop cannot take through the quick form.

use loopcheck_ir::dialect::arith::IntPredicate;

use crate::code::{Edge, Instr, Pc};

/// The edge to `pc`, past any jumps and the first `Charge`.
fn edge(instrs: &[Instr], mut pc: Pc) -> Edge {
    for _ in 0..4 {
        match instrs.get(pc as usize) {
            Some(&Instr::Jump(to)) => pc = to,
            Some(&Instr::Go(edge)) => return edge,
            Some(&Instr::Charge(cost)) => return Edge { to: pc + 1, cost },
            _ => break,
        }
    }
    Edge { to: pc, cost: 0 }
}

pub(super) fn join_branches(instrs: &mut [Instr]) {
    for pc in 0..instrs.len() {
        match instrs[pc] {
            Instr::Jump(to) => instrs[pc] = Instr::Go(edge(instrs, to)),
            Instr::JumpUnless { condition, to } => {
                let edges = [edge(instrs, to), edge(instrs, pc as Pc + 1)];
                instrs[pc] = Instr::Branch { condition, edges };
                let (operands, predicate) = match instrs[pc.saturating_sub(1)] {
                    Instr::CmpI(operands, predicate) => (operands, predicate),
                    Instr::Less(operands) => (operands, IntPredicate::Slt),
                    _ => continue,
                };
                if operands.to == condition {
                    instrs[pc - 1] = Instr::CompareAndBranch { operands, predicate, edges };
                }
            }
            _ => {}
        }
    }
}
