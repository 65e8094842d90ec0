//! The meanings of jumps, calls and returns.

use llvet_ir::{Flags, IntPredicate};
use llvet_semantics::int::Word;

use super::{Decoder, MOST_CALLEES, MOST_REGISTERS, ZERO, run};
use crate::bytecode::{self, Branch, LaneOp, Link, Op, Reg};
use crate::tier::meaning::{Call, Callee, Computation, Edge, Flow, Input};

impl Decoder<'_> {
    /// `None` if the operation goes on at the next.
    pub(super) fn flow(&self, op: Op) -> Option<Flow> {
        use IntPredicate::{Eq, Ne, Sge, Slt, Uge, Ult};
        let edge = |it: Branch| Edge { target: it.target, steps: it.steps };
        let branch = |it: Branch, predicate, flags, b| {
            let (op, inputs) = (LaneOp::Compare(predicate), [self.input(it.a), b, ZERO]);
            Flow::Branch(Computation { op, flags, widths: [it.width, 1], inputs, to: None }, edge(it))
        };
        let registers = |it: Branch, predicate, flags| branch(it, predicate, flags, self.input(it.b as Reg));
        let unsigned = |it: Branch, predicate, flags| branch(it, predicate, flags, Input::Constant(it.b.into(), 0));
        let signed = |it: Branch, predicate| {
            let bits = it.b as i32 as u64 & Word::new(it.width.into()).mask();
            branch(it, predicate, Flags::NONE, Input::Constant(bits, 0))
        };
        Some(match op {
            Op::Jump(it) | Op::MoveAndJump(it) => Flow::Jump(edge(it)),
            Op::IfEq(it) => registers(it, Eq, Flags::NONE),
            Op::IfNe(it) => registers(it, Ne, Flags::NONE),
            Op::IfUlt(it) => registers(it, Ult, Flags::NONE),
            Op::IfUge(it) => registers(it, Uge, Flags::NONE),
            Op::IfSlt32(it) | Op::IfSlt(it) => registers(it, Slt, Flags::NONE),
            Op::IfSge32(it) | Op::IfSge(it) => registers(it, Sge, Flags::NONE),
            Op::IfSameSignLt(it) => registers(it, Ult, Flags::SAMESIGN),
            Op::IfSameSignGe(it) => registers(it, Uge, Flags::SAMESIGN),
            Op::IfEqImm(it) => unsigned(it, Eq, Flags::NONE),
            Op::IfNeImm(it) => unsigned(it, Ne, Flags::NONE),
            Op::IfUltImm(it) => unsigned(it, Ult, Flags::NONE),
            Op::IfUgeImm(it) => unsigned(it, Uge, Flags::NONE),
            Op::IfSlt32Imm(it) | Op::IfSlt64Imm(it) => signed(it, Slt),
            Op::IfSge32Imm(it) | Op::IfSge64Imm(it) => signed(it, Sge),
            Op::IfSameSignLtImm(it) => unsigned(it, Ult, Flags::SAMESIGN),
            Op::IfSameSignGeImm(it) => unsigned(it, Uge, Flags::SAMESIGN),
            Op::Table { value, count, first, .. } | Op::Search { value, count, first } => {
                let edge = |it: &bytecode::Edge| Edge { target: it.target, steps: it.steps };
                let (default, cases) = self.code.edges[first as usize..][..=count as usize].split_last()?;
                let cases = cases.iter().map(|it| (it.case, edge(it))).collect();
                Flow::Switch { value: self.input(value), cases, default: edge(default) }
            }
            Op::Call { site } => Flow::Call(self.call(site, None)),
            Op::TailCall { callee, site } => Flow::TailCall(self.call(site, Some(self.input(callee)))),
            Op::CallIndirect { callee, site } => Flow::Call(self.call(site, Some(self.input(callee)))),
            Op::Return { from, count, position } if count <= MOST_REGISTERS => {
                Flow::Return { results: run(from, count).map(|it| self.input(it)).collect(), position }
            }
            Op::CallHost { site } if self.code.host_sites[site as usize].shortcut.is_some() => return None,
            Op::Return { .. } | Op::Unlinked { .. } => Flow::HandBack,
            Op::General | Op::CallHost { .. } | Op::Edge { .. } => Flow::GiveUp,
            _ => return None,
        })
    }

    fn call(&self, index: u32, address: Option<Input>) -> Box<Call> {
        let site = &self.code.sites[index as usize];
        let links = Some(self.code.links_of(index)).filter(|links| links.len() <= MOST_CALLEES).unwrap_or_default();
        let callee = |link: &Link| Callee {
            address: link.address,
            routine: link.routine,
            entry: link.entry,
            size: link.size,
            checks: self.code.checks[link.first_check as usize..][..link.check_count.into()].to_vec(),
            is_tail: link.is_tail,
            leaves_slowly: link.leaves_slowly,
        };
        let callees = links.iter().filter(|link| link.is_simple).map(callee).collect();
        let args = self.listed(site.first_arg, site.arg_count).collect();
        Box::new(Call { address, callees, args, result: site.result, position: site.position })
    }
}
