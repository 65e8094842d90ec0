//! Calls between the modules of different front ends, which match by the target's C ABI.
//!
//! Front ends spell one assignment of registers in different ways: rustc passes `{ i64, i64 }` where clang takes
//! `ptr, i32`. So each side's values are cut into the pieces that the back end would put in registers and on the stack.
//! If the pieces agree, their bytes are moved across. Within one front end, the types themselves must agree.

mod assignment;
mod transfer;

use llvet_ir::{AttributeKind, AttributeList, AttributeSet, Convention, Function, Type};
use llvet_report::CallProblem;

use self::assignment::{Assigner, CAbi, Direction};
use self::transfer::Disagreement;
pub(crate) use self::transfer::{Gap, Transfer};
use super::{CallSite, Program};

/// How a call reaches another front end's function that spells its type differently.
#[derive(Debug)]
pub(crate) enum Crossing {
    /// They agree. A transfer is absent where the values can be handed over as they are.
    Agrees { arguments: Option<Transfer>, result: Option<Transfer> },
    /// They differ even in registers.
    Disagrees(CallProblem),
    /// One side has a structure, and the target's C ABI is not modelled.
    UnknownAbi,
    /// The C ABI has nothing to say, and the call is judged like any other.
    NotByCAbi,
}

type Values = Vec<(Type, AttributeSet)>;

fn has_byval(program: &Program<'_>, attributes: &AttributeList) -> bool {
    attributes.params.iter().any(|&set| program.module[set].has(AttributeKind::ByVal))
}

impl<'m> Program<'m> {
    /// Whether the function that a call names may be another front end's that spells its type differently. If so, an
    /// argument's index says nothing of which parameter it is.
    pub fn may_cross_directly(&self, site: CallSite<'m>) -> bool {
        let callee = self.module.direct_callee(site.call).and_then(|global| self.module.function(global));
        callee.is_some_and(|callee| self.may_cross(site, callee))
    }

    /// Whether a call needs a `Crossing`.
    #[inline]
    pub fn may_cross(&self, site: CallSite<'m>, callee: &Function) -> bool {
        !callee.is_declaration()
            && self.front_ends.differ(self.module, site.function, callee)
            && (site.call.ty != callee.ty
                || has_byval(self, &site.call.attributes)
                || has_byval(self, &callee.attributes))
    }

    /// Whether a call and another front end's function both have the C convention, under either of its names.
    pub(super) fn both_use_c_abi(&self, site: CallSite<'m>, callee: &Function) -> bool {
        let is_system_v = CAbi::of(self.module, self.triple) == Some(CAbi::SystemV);
        let is_c = |convention| convention == Convention::C || (is_system_v && convention == Convention::SYSTEM_V);
        is_c(site.call.convention)
            && is_c(callee.convention)
            && self.front_ends.differ(self.module, site.function, callee)
    }

    /// Compares a call that [may cross](Self::may_cross) with its callee.
    pub(crate) fn crossing(&self, site: CallSite<'m>, callee: &Function) -> Crossing {
        let module = self.module;
        if !self.both_use_c_abi(site, callee) {
            return Crossing::NotByCAbi;
        }
        let arguments: Values = (0..site.call.args.len())
            .map(|index| (site.arg_type(module, index), site.call.attributes.param(index)))
            .collect();
        let parameters: Values =
            callee.params.iter().enumerate().map(|(index, param)| (param.ty, callee.attributes.param(index))).collect();
        let arguments_fit =
            self.argument_mismatch(site, callee).is_none() && self.memory_passing_mismatch(site, callee).is_none();
        let result_fits = self.result_mismatch(site, callee).is_none();
        let has_byval = has_byval(self, &site.call.attributes) || has_byval(self, &callee.attributes);

        let Some(abi) = CAbi::of(module, self.triple) else {
            let mut types =
                arguments.iter().chain(&parameters).map(|&(ty, _)| ty).chain([site.result(), callee.result]);
            let has_structure = has_byval || types.any(|ty| module.types.is_aggregate(ty));
            let is_in_doubt = has_structure && !(arguments_fit && result_fits);
            return if is_in_doubt { Crossing::UnknownAbi } else { Crossing::NotByCAbi };
        };
        // The front ends differ in the `align` of `byval` too. That of the callee binds only its own copy.
        let arguments = (!arguments_fit || has_byval)
            .then(|| self.transfer(abi, Direction::Arguments, arguments, parameters))
            .transpose();
        // An optimiser infers `noundef` on what a function returns, so there it does not show a scalar of the source.
        let (returned, expected) = ((callee.result, AttributeSet::EMPTY), (site.result(), site.call.attributes.result));
        let result =
            (!result_fits).then(|| self.transfer(abi, Direction::Result, vec![returned], vec![expected])).transpose();
        match (arguments, result) {
            (Ok(arguments), Ok(result)) => Crossing::Agrees { arguments, result },
            (Err(refusal), _) | (_, Err(refusal)) => refusal.map_or(Crossing::NotByCAbi, Crossing::Disagrees),
        }
    }

    /// There is no problem to state if some value is of a type that C does not pass.
    fn transfer(
        &self,
        abi: CAbi,
        direction: Direction,
        given: Values,
        taken: Values,
    ) -> Result<Transfer, Option<CallProblem>> {
        let assign = |values| Assigner::new(self.module, abi, direction).assign(values).ok_or(None);
        Transfer::between(assign(given)?, assign(taken)?).map_err(|disagreement| {
            let Disagreement { given, taken } = *disagreement;
            Some(CallProblem::OtherRegisters {
                parameter: (direction == Direction::Arguments).then_some(taken.value),
                given: given.map_or("nothing".to_owned(), |given| given.describe(abi, direction)),
                taken: taken.describe(abi, direction),
            })
        })
    }
}
