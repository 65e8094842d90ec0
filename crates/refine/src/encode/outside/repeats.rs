//! A quiet callee may choose, as `freeze` does, so two calls on the same inputs need not agree.
//!
//! Where that could matter, each call's answer also depends on a *choice*. The target's are all different, and the source
//! picks its own among them.

use super::{Ending, OutsideCall};
use crate::encode::Behaviour;
use crate::encode::compare::Seen;
use crate::encode::value::{Provenance, Scalar};
use crate::term::{Role, Term};

impl Ending {
    /// How the call ends if its callee chooses `new` in the place of `old`.
    pub(super) fn with_choice(&self, old: Term, new: Term) -> Self {
        if !old.is_variable() {
            return self.clone();
        }
        let term =
            |term: Term| term.replace(Role::Frozen as u8, |variable| if variable == old { new } else { variable });
        let scalar = |scalar: &Scalar| Scalar {
            bits: term(scalar.bits),
            poison: term(scalar.poison),
            provenance: scalar.provenance.map(|it| Provenance { object: term(it.object), marks: term(it.marks) }),
        };
        let result = self.result.iter().map(scalar).collect();
        Self { result, halts: term(self.halts), unwinds: term(self.unwinds), exception: scalar(&self.exception) }
    }
}

impl OutsideCall {
    /// Whether the two may be calls of one function.
    fn is_akin_to(&self, other: &Self) -> bool {
        let names = self.callee.name.as_ref().zip(other.callee.name.as_ref());
        names.is_none_or(|(a, b)| a == b) && self.has_type_of(other)
    }

    fn has_arguments_of(&self, other: &Self) -> bool {
        self.args.iter().map(|seen| seen.first).eq(other.args.iter().map(|seen| seen.first))
    }
}

impl Behaviour {
    /// Whether it may make one quiet call twice on the same inputs.
    pub fn repeats_calls(&self) -> bool {
        let may_be_equal = |(a, b): (&Seen, &Seen)| !a.first.bits.equals(b.first.bits).is_never();
        let quiet = || self.calls.iter().filter(|call| call.is_quiet);
        quiet().enumerate().any(|(index, call)| {
            quiet().take(index).any(|earlier| {
                earlier.is_akin_to(call)
                    && !(earlier.guard & call.guard).is_never()
                    && earlier.args.iter().zip(&call.args).all(may_be_equal)
            })
        })
    }

    /// For each of this source's quiet calls, the choices of the target's callees that its own may have to copy, the
    /// likeliest first.
    pub fn likely_choices(&self, target: &Self) -> Vec<(Term, Term)> {
        let mut hints = Vec::new();
        for (index, call) in self.calls.iter().enumerate().filter(|(_, call)| call.is_quiet) {
            let counterpart = |is_like: &dyn Fn(&OutsideCall) -> bool| {
                let rank = self.calls[..index].iter().filter(|earlier| is_like(earlier)).count();
                target.calls.iter().filter(|other| is_like(other)).take(rank + 1).last()
            };
            let is_akin = |other: &OutsideCall| other.is_akin_to(call);
            let likeliest = counterpart(&|other| is_akin(other) && other.has_arguments_of(call));
            let all = likeliest.or_else(|| counterpart(&is_akin)).into_iter();
            let all = all.chain(target.calls.iter().filter(|other| is_akin(other)));
            hints.extend(all.map(|other| (call.choice, other.choice)));
        }
        hints
    }
}
