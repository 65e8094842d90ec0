//! Lowers atomic operations and thread-local addresses. The first have operations only for a thread that runs alone.

use llvet_ir::{ConstantKind, Inst, InstKind, Type};
use llvet_machine::engine::{CallSite, Engine};
use llvet_semantics::decoded::MemoryOperation;

use super::Translator;
use crate::bytecode::{Check, Exchange, Op, ThreadLocal};

impl<'m, E: Engine> Translator<'_, 'm, E> {
    /// `atomicrmw` and `cmpxchg`.
    pub(super) fn lower_update(&mut self, inst: Inst) -> Option<()> {
        let operation = MemoryOperation::of(self.module, self.function, inst)?;
        let size = self.word_width(operation.ty).filter(|width| matches!(width, 8 | 16 | 32 | 64))? / 8;
        if self.outline.annotations.at(self.position).is_some() {
            return None;
        }
        let to = self.result(inst)?;
        let (near, exposes) = (self.near(to, operation)?, self.module.types.address_space(operation.ty).is_none());
        let op = match self.function[inst].kind {
            InstKind::AtomicRmw { op, value, .. } if !op.is_float() => {
                Op::Update { near, op, operand: self.read(value)?, size, exposes }
            }
            InstKind::CmpXchg { expected, replacement, .. } => {
                let make = if exposes { Op::Exchange } else { Op::ExchangePointer };
                make(Exchange { near, expected: self.read(expected)?, replacement: self.read(replacement)?, size })
            }
            _ => return None,
        };
        self.emit(op)
    }

    /// `llvm.threadlocal.address`. What is promised of the address is checked once for each thread.
    pub(super) fn lower_thread_local(&mut self, site: CallSite<'m>) -> Option<()> {
        let variable =
            site.call.args[0].as_constant().filter(|&it| matches!(self.module[it].kind, ConstantKind::Global(_)))?;
        let program = &self.machine.program;
        if site.result() != Type::PTR || program.has_noalias_result(site) || program.allocation_size(site).is_some() {
            return None;
        }
        let lists = program.attribute_lists(Some(site), self.named_callee(site));
        let of_result = lists.map(|list| &program.param_contract(list.result).value);
        let contracts = self.argument_contracts(site, 0).into_iter().chain(of_result);
        let checks = contracts
            .chain(self.outline.annotations.result(site.inst))
            .map(|contract| Check::new(self.module, Type::PTR, contract).filter(|check| !check.depends_on_memory()))
            .collect::<Option<_>>()?;
        let to = self.result(site.inst)?;
        self.code.thread_locals.push(ThreadLocal { variable, checks, known: None });
        self.emit(Op::ThreadLocal { to, index: self.code.thread_locals.len() as u32 - 1 })
    }
}
