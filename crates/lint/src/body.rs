//! A function with its module: the questions that lints ask of operands, and names for messages.

use llvet_ir::{Function, Global, Inst, Module, Name, SecondaryMap, Type, Value};
use llvet_semantics::decoded::Effect;

#[derive(Clone, Copy)]
pub(crate) struct LintedFunction<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
    /// For each global that declares an intrinsic with an effect.
    pub effects: &'m SecondaryMap<Global, Option<Effect>>,
}

impl LintedFunction<'_> {
    pub fn ty(self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    /// The bits of an integer literal.
    pub fn literal(self, value: Value) -> Option<u64> {
        self.module.as_u64(value.as_constant()?)
    }

    /// The effect of the intrinsic that `inst` calls.
    pub fn effect(self, inst: Inst) -> Option<Effect> {
        self.effects[self.module.direct_callee(self.function[inst].kind.as_call()?)?]
    }

    pub fn show_alloca(self, alloca: Inst) -> String {
        match self.function[alloca].name {
            Name::None => "an `alloca`".to_owned(),
            name => format!("`{}`", self.module.display_name('%', name)),
        }
    }
}
