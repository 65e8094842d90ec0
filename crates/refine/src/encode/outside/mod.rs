//! Calls of functions whose bodies are not known.
//!
//! A call that may write is an event: both sides must make the same ones in the same order, and the k-th gets the
//! environment's k-th answer. One that writes nothing is *quiet*: it may be moved, merged or dropped, but the target
//! may make it only if the source does. A callee may do whatever the source's attributes leave open.

use std::ops::Range;
use std::rc::Rc;

use llvet_ir::Access;
use llvet_machine::Site;
use llvet_semantics::decoded::{Contract, ParamContract};

use super::compare::Seen;
use super::memory::{Change, Contents, Havoc, MemoryVersion, Reach};
use super::objects::{NOWHERE, Storage, WILD, is_object, locals_in, object_id, outer_object};
use super::permissions::{Passed, Permissions};
use super::value::{Choose, Kind, Scalar, Value};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::{Role, Term};

#[derive(Clone)]
pub struct OutsideCallee {
    /// `None` if the call is indirect.
    pub name: Option<String>,
    /// `None` for an intrinsic.
    pub pointer: Option<Scalar>,
}

pub struct Request {
    pub callee: OutsideCallee,
    pub args: Vec<Value>,
    pub results: Vec<Kind>,
    pub call_contract: Contract,
    /// The part of `call_contract` that the callee's declaration gives.
    pub declared: Contract,
}

/// Each promise by its attribute's name and the position of its argument, with the ranges of `initializes`.
#[derive(PartialEq, Eq)]
pub struct Extras(Vec<(&'static str, usize, Vec<Range<i64>>)>);

impl Extras {
    fn of(call_contract: &Contract) -> Self {
        let promises =
            call_contract.params.iter().chain([&call_contract.result]).enumerate().flat_map(|(index, contract)| {
                let made = [
                    ("noalias", contract.pointer.noalias),
                    ("returned", contract.returned),
                    ("byval", contract.byval.is_some()),
                    ("dead_on_return", contract.pointer.dead_on_return.is_some()),
                    ("dead_on_unwind", contract.pointer.dead_on_unwind),
                    ("initializes", !contract.pointer.initializes.is_empty()),
                ];
                made.into_iter()
                    .filter(|&(_, is_made)| is_made)
                    .map(move |(name, _)| (name, index, contract.pointer.initializes.clone()))
            });
        Self(promises.collect())
    }
}

/// How a call ends.
#[derive(Clone)]
struct Ending {
    result: Value,
    halts: Term,
    unwinds: Term,
}

impl Choose for Ending {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        let (halts, unwinds) = (condition.ite(a.halts, b.halts), condition.ite(a.unwinds, b.unwinds));
        Self { result: Value::choose(condition, &a.result, &b.result), halts, unwinds }
    }
}

pub struct OutsideCall {
    pub site: Site,
    /// Whether it is made; for an event, whether it is made as one.
    pub guard: Term,
    pub is_quiet: bool,
    /// The number of events before it.
    pub position: Term,
    pub callee: OutsideCallee,
    pub args: Vec<Seen>,
    pub results: Vec<Kind>,
    pub memory: MemoryVersion,
    pub reads: Reach,
    /// Whether an optimiser may move, drop or rewrite it in ways that are not modelled.
    pub is_flexible: bool,
    /// The promises that change what is encoded, and that are not checked against the source's.
    pub extras: Extras,
    permissions: Permissions,
    ending: Ending,
}

impl OutsideCall {
    fn sees_memory(&self) -> bool {
        !self.reads.is_empty() || !self.permissions.hidden.reads.is_never()
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        let shape = |seen: &Seen| (seen.first.bits.width(), seen.first.provenance.is_some());
        self.results == other.results && self.args.iter().map(shape).eq(other.args.iter().map(shape))
    }
}

impl Encoder<'_, '_> {
    pub(super) fn call_outside(&mut self, request: Request) -> Result<Value, Unmodelled> {
        let (mut call, passed) = self.prepare(&request);
        let precedents = self.precedents(&call);
        let is_repeat = Term::any(precedents.iter().filter(|it| it.ending.is_some()).map(|it| it.condition));
        if self.side == Side::Target {
            self.follow_source(&mut call, &precedents, &request.declared, &passed);
            let is_new = (!is_repeat).only_if(call.is_quiet && !request.call_contract.function.speculatable);
            self.undefined_if(is_new, "the source makes no such call, and the callee may have UB");
        }
        let writes = self.reach(&call.permissions, &passed, |rights| rights.writes);
        let mut returnable = Vec::new();
        for (argument, grant) in passed.iter().zip(&call.permissions.grants) {
            for (index, condition) in locals_in(argument.pointer.object()) {
                self.escape(index, self.here(condition & grant.keeps));
                returnable.push((index, condition & grant.returns));
            }
        }
        self.note_unchecked_promises(&request.call_contract, &writes);
        let escaped = self.world.escaped(self.side);
        returnable.extend(escaped.iter().copied());
        call.ending = self.ending(&call, &returnable, &request.call_contract, &request.args)?;
        for (condition, ending) in precedents.iter().rev().filter_map(|it| Some((it.condition, it.ending.as_ref()?))) {
            call.ending = Ending::choose(condition, ending, &call.ending);
        }
        if !call.is_quiet {
            let (number, before) = (call.position.plus(1), self.state.memory);
            let may_free = call.permissions.frees & self.world.rare_freedom("an outside call that frees memory");
            let havoc = Havoc { number, reads: call.reads.clone(), writes, may_free, locals: escaped };
            self.change(Change::Call(Rc::new(havoc)));
            self.state.memory = self.world.history.choose(is_repeat, before, self.state.memory);
            self.state.calls = is_repeat.ite(call.position, number);
        }
        let (guard, Ending { result, halts, unwinds }) = (call.guard, call.ending.clone());
        if !(guard & unwinds).is_never() {
            self.behaviour.unwindings.push((guard & unwinds, self.state.memory));
        }
        self.behaviour.stopped |= guard & (halts | unwinds);
        call.guard &= !is_repeat.only_if(!call.is_quiet);
        self.behaviour.calls.push(call);
        Ok(result.into_iter().map(|scalar| scalar.look(Role::Undef)).collect())
    }

    /// The call as this side alone sees it, without its ending. The locals that it is given are shown.
    fn prepare(
        &mut self,
        Request { callee, args, results, call_contract, .. }: &Request,
    ) -> (OutsideCall, Vec<Passed>) {
        let scalars = args.iter().enumerate().flat_map(|(index, arg)| arg.iter().map(move |&scalar| (index, scalar)));
        let seen: Vec<(usize, Seen)> = scalars.map(|(index, scalar)| (index, Seen::by(self.side, scalar))).collect();
        let passed = seen.iter().filter(|(_, seen)| seen.first.provenance.is_some()).map(|&(index, seen)| Passed {
            index,
            pointer: seen.first,
            is_copied: call_contract.params[index].byval.is_some(),
        });
        let passed: Vec<Passed> = passed.collect();
        let mut permissions = self.permissions(call_contract, &passed, !results.is_empty());
        // A marker, which has no address, is seen to happen whatever its callers promise about memory.
        permissions.hidden.writes |= Term::truth(callee.pointer.is_none());
        let (is_quiet, is_limited) =
            (permissions.writes().is_never(), call_contract.function.other_memory() != Access::ReadWrite);
        for (&Passed { pointer, .. }, grant) in passed.iter().zip(&mut permissions.grants) {
            let is_useless = pointer.poison | is_object(pointer.object(), NOWHERE).only_if(!self.world.null_is_valid);
            grant.conditions().into_iter().for_each(|condition| *condition &= !is_useless);
            let is_wild = is_object(pointer.object(), WILD) & !pointer.bits.is_zero();
            let what = "passing a pointer made from an integer to a function with limited effects";
            self.cut_if(is_wild & (grant.rights.reads | grant.rights.writes).only_if(is_limited), what);
            for (index, condition) in locals_in(pointer.object()) {
                self.show(index, self.here(condition));
            }
        }
        let may_be_forwarded = |param: &ParamContract| {
            param.byval.is_some() || param.pointer.noalias || !param.pointer.initializes.is_empty()
        };
        let call = OutsideCall {
            site: self.site,
            guard: self.guard(),
            is_quiet,
            position: self.state.calls,
            callee: callee.clone(),
            args: seen.into_iter().map(|(_, seen)| seen).collect(),
            results: results.clone(),
            memory: self.state.memory,
            reads: self.reach(&permissions, &passed, |rights| rights.reads),
            is_flexible: call_contract.function.willreturn && is_limited
                || call_contract.params.iter().any(may_be_forwarded),
            extras: Extras::of(call_contract),
            permissions,
            ending: Ending { result: Value::new(), halts: Term::truth(false), unwinds: Term::truth(false) },
        };
        (call, passed)
    }

    /// Lets the target's callee do all that the source let it, unless its declaration says otherwise.
    fn follow_source(
        &mut self,
        call: &mut OutsideCall,
        precedents: &[Precedent],
        declared: &Contract,
        passed: &[Passed],
    ) {
        let (own, limits) = (call.permissions.clone(), self.limits_of(declared, passed, !call.results.is_empty()));
        call.permissions =
            precedents.iter().fold(own.clone(), |rest, it| Permissions::choose(it.condition, &it.permissions, &rest));
        call.reads = self.reach(&call.permissions, passed, |rights| rights.reads);
        let broken = call.permissions.beyond(limits, &own);
        let may_be_implied = broken.halts.only_if(self.scopes[0].call_contract.function.mustprogress);
        self.doubt_if(may_be_implied, "what `mustprogress` says of callees");
        self.undefined_if(
            broken.allows_anything(),
            "the callee may do something that only the target's attributes forbid",
        );
    }

    fn note_unchecked_promises(&mut self, call_contract: &Contract, writes: &Reach) {
        let followed = || self.scopes.iter().flat_map(|scope| &scope.followed);
        let is_exclusive = followed().any(|param| param.contract.pointer.noalias);
        if self.side == Side::Source {
            self.doubt_if(Term::truth(is_exclusive && !writes.is_empty()), "what `noalias` says of callees");
            let is_dying = call_contract
                .params
                .iter()
                .any(|param| param.pointer.dead_on_return.is_some() || !param.pointer.initializes.is_empty());
            self.doubt_if(Term::truth(is_dying), "`initializes` and `dead_on_return` on an outside call");
            return;
        }
        let source = self.original.0.function(self.original.1).expect("it is a function");
        let original = |index| ParamContract::of(self.original.0, source.attributes.param(index)).pointer;
        let is_new = self.scopes[0].followed.iter().any(|param| {
            param.contract.pointer.noalias && !original(param.index).noalias
                || param.contract.pointer.dead_on_unwind && !original(param.index).dead_on_unwind
        });
        self.gap_if(Term::truth(is_new), "what a new `noalias` or `dead_on_unwind` says of callees");
    }

    /// The source's calls that this one may be the same as.
    fn precedents(&mut self, call: &OutsideCall) -> Vec<Precedent> {
        let earlier = self.source.unwrap_or(&self.behaviour).calls.iter().filter(|earlier| earlier.has_type_of(call));
        let (mut found, mut changed) = (Vec::new(), Term::truth(false));
        for earlier in earlier {
            let is_alike = earlier.guard & self.world.same_callee(&earlier.callee, &call.callee);
            let is_in_step = earlier.position.equals(call.position);
            let (condition, ending) = match (earlier.is_quiet, self.side) {
                _ if is_alike.is_never() => continue,
                (false, Side::Target) => (is_alike & is_in_step, None),
                (false, Side::Source) => continue,
                (true, Side::Source) if !call.is_quiet || !earlier.sees_memory() => continue,
                (true, side) => {
                    let is_current = is_in_step | !earlier.permissions.hidden.reads;
                    let same_inputs = self.world.same_inputs(earlier, call, side);
                    (is_alike & is_current & same_inputs, Some(earlier.ending.clone()))
                }
            };
            if self.side == Side::Target && earlier.extras != call.extras {
                changed |= condition;
            }
            found.extend((!condition.is_never()).then(|| Precedent {
                condition,
                ending,
                permissions: earlier.permissions.clone(),
            }));
        }
        self.cut_if(changed, "a change to `noalias`, `returned`, `byval` or their kin on an outside call");
        found
    }

    /// The environment's answer to a call that repeats no other.
    fn ending(
        &mut self,
        call: &OutsideCall,
        locals: &[(usize, Term)],
        call_contract: &Contract,
        args: &[Value],
    ) -> Result<Ending, Unmodelled> {
        let (mut name, mut key) = ("call".to_owned(), vec![call.position]);
        if call.is_quiet {
            // What it reads is told apart by the state of memory, and calls in equal states are matched up elsewhere.
            let state = if call.sees_memory() { format!("{:?}", (call.memory, call.position)) } else { String::new() };
            let inputs = call.callee.pointer.into_iter().chain(call.args.iter().map(|seen| seen.first));
            let parts = |a: Scalar| {
                [
                    Some(a.poison),
                    Some(a.poison.ite(Term::zero(a.bits.width()), a.bits)),
                    a.provenance.map(|p| self.world.shared_name(p.object)),
                ]
            };
            (name, key) = (format!("quiet {state}"), inputs.flat_map(parts).flatten().collect());
            self.doubt_if(
                Term::truth(
                    call.sees_memory()
                        && key.iter().any(|part| part.has(Role::Frozen))
                        && call.memory != MemoryVersion::INITIAL,
                ),
                "a reading call whose arguments the source chooses",
            );
        }
        let given = |(index, &kind): (usize, &Kind)| self.world.given(kind, &format!("{name} {index}"), &key, locals);
        let mut result: Value = call.results.iter().enumerate().map(given).collect();
        if let Some(index) = call_contract.params.iter().position(|param| param.returned) {
            let is_alike = |(a, b): (&Scalar, &Scalar)| a.bits.width() == b.bits.width();
            if args[index].len() != result.len() || !args[index].iter().zip(&result).all(is_alike) {
                return Err("`returned` at another type".into());
            }
            result = args[index].clone();
        } else if call_contract.result.pointer.noalias
            && !call.is_quiet
            && matches!(call.results[..], [Kind::Pointer(_)])
        {
            let size = Term::ask("new size", &key, self.world.width - 1).resize(self.world.width);
            let index = self.reserve(Storage::Heap, size, 1)?;
            self.world.locals[index].base = Term::ask("new base", &key, self.world.width);
            let at = self.enliven(index);
            let from = Scalar::pointer(outer_object("new contents", &key), at.bits);
            self.change(Change::Write {
                at,
                length: size,
                contents: Contents::Copy { memory: MemoryVersion::INITIAL, from },
            });
            let null = Scalar::pointer(object_id(NOWHERE), at.bits);
            result = vec![Scalar::choose(Term::ask("new null", &key, 1), &null, &at).poisoned_if(result[0].poison)];
        }
        let halts = call.permissions.halts & Term::ask(&format!("{name} halts"), &key, 1);
        let mut unwinds = !halts & call.permissions.unwinds & Term::ask(&format!("{name} unwinds"), &key, 1);
        if !unwinds.is_never() {
            unwinds &= self.world.rare_freedom("an exception");
        }
        Ok(Ending { result, halts, unwinds })
    }
}

/// One of the source's calls, and the condition for another call to be the same.
struct Precedent {
    condition: Term,
    permissions: Permissions,
    /// Present if it is quiet.
    ending: Option<Ending>,
}
