//! A `call`, `invoke` or `callbr` in its function.

use llvet_ir::{Call, Convention, Function, Inst, InstKind, Module, TailKind, Type};

const TAILCC: Convention = Convention(18);
const SWIFTTAILCC: Convention = Convention(20);

/// A call instruction.
#[derive(Clone, Copy, Debug)]
pub struct CallSite<'m> {
    /// The caller.
    pub function: &'m Function,
    /// The instruction.
    pub inst: Inst,
    /// Its callee, arguments and attributes.
    pub call: &'m Call,
}

impl CallSite<'_> {
    /// The type that it expects back.
    pub fn result(&self) -> Type {
        self.function[self.inst].ty
    }

    /// The type of an argument.
    pub fn arg_type(&self, module: &Module, index: usize) -> Type {
        module.type_of(self.function, self.call.args[index])
    }

    /// Whether it promises that the callee keeps off the caller's stack objects.
    pub fn is_tail(&self) -> bool {
        matches!(self.call.tail, Some(TailKind::Tail | TailKind::MustTail))
    }

    /// Whether the caller's frame must be gone before the callee's is made.
    pub fn replaces_caller(&self) -> bool {
        let convention = self.call.convention;
        let guarantees_tail_calls =
            [TAILCC, SWIFTTAILCC].contains(&convention) && convention == self.function.convention;
        match self.call.tail {
            Some(TailKind::MustTail) => true,
            Some(TailKind::Tail) => guarantees_tail_calls && self.is_in_tail_position(),
            _ => false,
        }
    }

    fn is_in_tail_position(&self) -> bool {
        let next = self.function.layout.next_inst(self.inst).map(|next| &self.function[next].kind);
        let returns_it =
            matches!(next, Some(&InstKind::Ret { value }) if value.is_none_or(|value| value == self.inst.into()));
        returns_it && self.result() == self.function.result
    }
}
