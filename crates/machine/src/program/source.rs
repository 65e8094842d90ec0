//! Which functions no optimiser has touched, and what that means for a run (docs/sources.md).
//!
//! A leniency excuses what an optimiser did, so it is asked of the function in which that would have happened.

use llvet_ir::Function;
use llvet_memory::Point;
use llvet_semantics::decoded::Language;

use super::Program;

impl Program<'_> {
    /// The language that a definition is marked with.
    pub fn language_of(&self, function: &Function) -> Option<Language> {
        self.function_contract(function.attributes.function).source
    }

    /// The same, for the function that a point lies in.
    pub(crate) fn language_at(&self, point: Point) -> Option<Language> {
        self.header_contract(point.routine).source
    }

    /// Whether the leniencies for optimised code apply to what a definition does.
    pub fn is_lenient_in(&self, function: &Function) -> bool {
        !self.options.strict && !self.function_contract(function.attributes.function).is_unoptimised()
    }

    /// The same, for the function that a point lies in.
    pub(crate) fn is_lenient_at(&self, point: Point) -> bool {
        !self.options.strict && !self.header_contract(point.routine).is_unoptimised()
    }

    /// The same, for something that any function of the module may have done.
    pub(crate) fn is_lenient_anywhere(&self) -> bool {
        let is_lenient = |(_, function): (_, &Function)| !function.is_declaration() && self.is_lenient_in(function);
        *self.has_lenient_function.get_or_init(|| self.module.functions().any(is_lenient))
    }
}
