//! What is no call, but is seen to happen as one is: traps, volatile accesses, atomics, fences and the uses of a
//! `va_list`.
//!
//! Both sides must have the same ones in the same order.

use llvet_ir::{Access, Atomic, Captures, InstData, InstKind, MemoryEffects, MemoryLocation, Type};
use llvet_semantics::decoded::{Contract, FunctionContract, MemoryOperation, ParamContract};

use super::outside::{OutsideCallee, Request};
use super::passing::Passing;
use super::value::{Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::Term;

/// The promises of a marker that touches no memory of the module's, and need not return.
pub fn inert() -> FunctionContract {
    FunctionContract {
        memory: MemoryEffects::uniform(Access::None).with(MemoryLocation::Inaccessible, Access::ReadWrite),
        nounwind: true,
        nofree: true,
        nosync: true,
        norecurse: true,
        ..FunctionContract::default()
    }
}

impl Encoder<'_, '_> {
    /// A marker that keeps none of its arguments.
    pub(super) fn mark(
        &mut self,
        name: &str,
        result: Type,
        args: &[Value],
        function: FunctionContract,
    ) -> Result<Value, Unmodelled> {
        let mut param = ParamContract::default();
        param.pointer.captures = Captures::NONE;
        let is_allowed = self.all_scopes_allow(|function| function.memory.get(MemoryLocation::Inaccessible).writes());
        self.unchecked_if(Term::truth(!is_allowed), "what `memory(...)` says of a trap or a volatile access");
        self.mark_as(name, result, args, Contract { function, params: vec![param; args.len()], ..Contract::default() })
    }

    fn mark_as(&mut self, name: &str, result: Type, args: &[Value], contract: Contract) -> Result<Value, Unmodelled> {
        let no_return = contract.function.noreturn;
        let result = self.call_outside(Request {
            callee: OutsideCallee { name: Some(name.to_owned()), pointer: None },
            passing: Passing::default(),
            results: kinds(self.module, result)?,
            args: args.to_vec(),
            declared: contract.clone(),
            call_contract: contract,
        })?;
        self.undefined_if(Term::truth(no_return), "a trap returns");
        Ok(result)
    }

    /// `va_arg`, `llvm.va_start`, `llvm.va_copy` and `llvm.va_end`, which use a list in ways that the ABI decides.
    pub(super) fn variadic(&mut self, name: &str, data: &InstData) -> Result<Value, Unmodelled> {
        if self.frames.len() > 1 {
            return Err("the variadic arguments of a call that is followed".into());
        }
        let lists = data.kind.as_call().map_or(data.kind.operands().to_vec(), |call| call.args.clone());
        let args = lists.into_iter().map(|list| self.operand(list)).collect::<Result<Vec<_>, _>>()?;
        let memory =
            inert().memory.with(MemoryLocation::Argument, Access::ReadWrite).with(MemoryLocation::Other, Access::Read);
        self.doubt_if(Term::truth(true), "what a variadic function is given");
        self.mark(
            &format!("{name} {}", self.module.display_type(data.ty)),
            data.ty,
            &args,
            FunctionContract { memory, ..inert() },
        )
    }

    /// An atomic access or a fence. Other threads may do anything meanwhile, so only an unchanged one is proved.
    pub(super) fn atomic(&mut self, data: &InstData) -> Result<Value, Unmodelled> {
        let (module, function) = (self.module, self.frame().function);
        let operation = self.site.inst.and_then(|inst| MemoryOperation::of(module, function, inst));
        let order = |atomic: &Atomic| {
            format!("{} \"{}\" {}", atomic.ordering, module.symbols.text(atomic.scope), atomic.elementwise)
        };
        let manner = match &data.kind {
            InstKind::AtomicRmw { op, atomic, .. } => format!("{op} {}", order(atomic)),
            InstKind::CmpXchg { atomic, failure, weak, .. } => format!("{} {failure} {weak}", order(atomic)),
            InstKind::Fence { atomic } => order(atomic),
            _ => operation.and_then(|it| it.atomic).as_ref().map(order).unwrap_or_default(),
        };
        let mut name = format!("an atomic {} {manner} {:?}", data.kind.opcode(), data.flags);
        let mut contract = Contract::default();
        (contract.function.nounwind, contract.function.willreturn, contract.function.norecurse) = (true, true, true);
        let operands = data.kind.operands();
        let args = operands.iter().map(|&operand| self.operand(operand)).collect::<Result<Vec<_>, _>>()?;
        contract.params.resize(args.len(), ParamContract::default());
        if let Some(MemoryOperation { pointer, ty, align, access, volatile, .. }) = operation {
            name += &format!(" {} {volatile}", module.display_type(ty));
            self.note_access(data, ty);
            let (place, size) = (self.operand(pointer)?[0], self.measure(ty, None)?.0);
            let (_, is_poison) = self.access(place, self.world.word(size), align.bytes(), access.writes());
            self.cut_if(is_poison, "an atomic access to memory that reads as poison");
            // A store's address comes last, and every other's first.
            let at = if matches!(data.kind, InstKind::Store { .. }) { operands.len() - 1 } else { 0 };
            contract.params[at].pointer.captures = Captures::NONE;
        }
        self.unchecked_if(Term::truth(module.attachment(&data.attachments, "mmra").is_some()), "`!mmra` metadata");
        self.doubt_if(Term::truth(true), "what other threads do");
        let result = self.mark_as(&name, data.ty, &args, contract)?;
        self.enforce_metadata(data, result, "the loaded value")
    }
}
