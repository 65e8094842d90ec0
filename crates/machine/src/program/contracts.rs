//! What each set of attributes promises, without the promises whose rules are turned off.

use llvet_ir::{AttributeSet, Captures, EntityRef, MemoryEffects, Module};
use llvet_memory::Checks;
use llvet_semantics::Rule;
use llvet_semantics::decoded::{FunctionContract, ParamContract, PointerContract, SetContract, ValueContract};

use crate::boundary::Options;

/// By the index of the set.
pub(crate) struct Contracts(Vec<SetContract>);

impl Contracts {
    pub fn new(module: &Module, options: &Options) -> Self {
        let checks = options.checks;
        let read = |(set, _)| {
            let mut contract = SetContract::of(module, set);
            keep_checked_param(&mut contract.param, checks);
            keep_checked_function(&mut contract.function, checks);
            contract.function.source.take_if(|_| options.ignores_source_marks);
            contract
        };
        Self(module.attribute_sets().map(read).collect())
    }

    #[inline]
    pub fn param(&self, set: AttributeSet) -> &ParamContract {
        &self.0[set.index()].param
    }

    #[inline]
    pub fn function(&self, set: AttributeSet) -> &FunctionContract {
        &self.0[set.index()].function
    }
}

/// Resets a promise to "nothing" unless its rule is checked.
fn keep<T: Default>(promise: &mut T, checks: Checks, rule: Rule) {
    if !checks.has(rule) {
        *promise = T::default();
    }
}

pub(super) fn keep_checked_value(value: &mut ValueContract, checks: Checks) {
    keep(&mut value.noundef, checks, Rule::NoUndef);
    keep(&mut value.nonnull, checks, Rule::NonNull);
    keep(&mut value.align, checks, Rule::Align);
    keep(&mut value.dereferenceable, checks, Rule::Dereferenceable);
    keep(&mut value.dereferenceable_or_null, checks, Rule::Dereferenceable);
    keep(&mut value.writable, checks, Rule::Writable);
    keep(&mut value.ranges, checks, Rule::Range);
    keep(&mut value.nofpclass, checks, Rule::NoFpClass);
}

fn keep_checked_pointer(pointer: &mut PointerContract, checks: Checks) {
    keep(&mut pointer.readonly, checks, Rule::ReadOnly);
    keep(&mut pointer.readnone, checks, Rule::ReadNone);
    keep(&mut pointer.writeonly, checks, Rule::WriteOnly);
    keep(&mut pointer.nofree, checks, Rule::NoFree);
    keep(&mut pointer.nofreeobj, checks, Rule::NoFree);
    keep(&mut pointer.initializes, checks, Rule::Initializes);
    keep(&mut pointer.dead_on_return, checks, Rule::DeadOnExit);
    keep(&mut pointer.dead_on_unwind, checks, Rule::DeadOnExit);
    if !checks.has(Rule::Captures) {
        pointer.captures = Captures::ALL;
    }
}

/// `noalias` stays, since it falls under one rule on an argument and another on a result.
fn keep_checked_param(param: &mut ParamContract, checks: Checks) {
    // The copy that `byval` makes has its alignment whether or not that is checked.
    let copy_align = param.byval_align();
    param.byval.iter_mut().zip(copy_align).for_each(|(byval, align)| byval.type_align = align);
    keep_checked_value(&mut param.value, checks);
    keep_checked_pointer(&mut param.pointer, checks);
    keep(&mut param.returned, checks, Rule::Returned);
    keep(&mut param.special_slot, checks, Rule::ArgumentOrder);
}

fn keep_checked_function(function: &mut FunctionContract, checks: Checks) {
    keep(&mut function.nofree, checks, Rule::NoFree);
    keep(&mut function.noreturn, checks, Rule::NoReturn);
    keep(&mut function.nounwind, checks, Rule::NoUnwind);
    keep(&mut function.norecurse, checks, Rule::NoRecurse);
    keep(&mut function.nosync, checks, Rule::NoSync);
    keep(&mut function.nocallback, checks, Rule::NoCallback);
    keep(&mut function.nocreateundeforpoison, checks, Rule::NoCreateUndef);
    keep(&mut function.allocsize, checks, Rule::AllocSize);
    if !checks.has(Rule::MemoryEffects) {
        function.memory = MemoryEffects::ANY;
    }
}
