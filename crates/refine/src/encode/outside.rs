//! Calls of functions whose bodies are not known.
//!
//! A call that may write is an event: both sides must make the same ones in the same order, and the k-th gets the
//! environment's k-th answer. One that writes nothing is *quiet*: it may be moved, merged or dropped, but the target
//! may make it only if the source does. A callee may do whatever the source's attributes leave open.

use std::rc::Rc;

use llvet_ir::Access;
use llvet_machine::Site;

use super::compare::Seen;
use super::contract::{Contract, Contracts};
use super::latitude::{Latitude, Passed};
use super::memory::{Change, Contents, Havoc, Memory, Reach};
use super::objects::{NOWHERE, Storage, WILD, is_object, locals_in, object_id, outer_object};
use super::value::{Choose, Kind, Scalar, Value};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::{Role, Term};

#[derive(Clone)]
pub struct Callee {
    /// `None` if the call is indirect.
    pub name: Option<String>,
    /// `None` for an intrinsic.
    pub pointer: Option<Scalar>,
}

pub struct Request {
    pub callee: Callee,
    pub args: Vec<Value>,
    pub results: Vec<Kind>,
    pub contracts: Contracts,
    /// The part of `contracts` that the callee's declaration gives.
    pub declared: Contracts,
}

/// Each promise by its attribute's name and the position of its argument.
#[derive(PartialEq, Eq)]
pub struct Extras(Vec<(&'static str, usize, Ranges)>);

/// Those of `initializes`.
type Ranges = Vec<(i64, i64)>;

impl Extras {
    fn of(contracts: &Contracts) -> Self {
        let promises = contracts.params.iter().chain([&contracts.result]).enumerate().flat_map(|(index, contract)| {
            let made = [
                ("noalias", contract.no_alias),
                ("returned", contract.is_returned),
                ("byval", contract.by_value.is_some()),
                ("dead_on_return", contract.is_dead_on_return),
                ("dead_on_unwind", contract.is_dead_on_unwind),
                ("initializes", !contract.initializes.is_empty()),
            ];
            made.into_iter()
                .filter(|&(_, is_made)| is_made)
                .map(move |(name, _)| (name, index, contract.initializes.clone()))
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
    pub callee: Callee,
    pub args: Vec<Seen>,
    pub results: Vec<Kind>,
    pub memory: Memory,
    pub reads: Reach,
    /// Whether an optimiser may move, drop or rewrite it in ways that are not modelled.
    pub is_flexible: bool,
    /// The promises that change what is encoded, and that are not checked against the source's.
    pub extras: Extras,
    latitude: Latitude,
    ending: Ending,
}

impl OutsideCall {
    fn sees_memory(&self) -> bool {
        !self.reads.is_empty() || !self.latitude.hidden.reads.is_never()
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
            let is_new = (!is_repeat).only_if(call.is_quiet && !request.contracts.function.is_speculatable);
            self.undefined_if(is_new, "the source makes no such call, and the callee may have UB");
        }
        let writes = self.reach(&call.latitude, &passed, |rights| rights.writes);
        let mut returnable = Vec::new();
        for (argument, grant) in passed.iter().zip(&call.latitude.grants) {
            for (index, condition) in locals_in(argument.pointer.object()) {
                self.escape(index, self.here(condition & grant.keeps));
                returnable.push((index, condition & grant.returns));
            }
        }
        self.note_unchecked_promises(&request.contracts, &writes);
        let escaped = self.world.escaped(self.side);
        returnable.extend(escaped.iter().copied());
        call.ending = self.ending(&call, &returnable, &request.contracts, &request.args)?;
        for (condition, ending) in precedents.iter().rev().filter_map(|it| Some((it.condition, it.ending.as_ref()?))) {
            call.ending = Ending::choose(condition, ending, &call.ending);
        }
        if !call.is_quiet {
            let (number, before) = (call.position.plus(1), self.state.memory);
            let may_free = call.latitude.frees & self.world.rare_freedom("an outside call that frees memory");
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
    fn prepare(&mut self, Request { callee, args, results, contracts, .. }: &Request) -> (OutsideCall, Vec<Passed>) {
        let scalars = args.iter().enumerate().flat_map(|(index, arg)| arg.iter().map(move |&scalar| (index, scalar)));
        let seen: Vec<(usize, Seen)> = scalars.map(|(index, scalar)| (index, Seen::by(self.side, scalar))).collect();
        let passed = seen.iter().filter(|(_, seen)| seen.first.provenance.is_some()).map(|&(index, seen)| Passed {
            index,
            pointer: seen.first,
            is_copied: contracts.params[index].by_value.is_some(),
        });
        let passed: Vec<Passed> = passed.collect();
        let mut latitude = self.latitude(contracts, &passed, !results.is_empty());
        let (is_quiet, is_limited) = (latitude.writes().is_never(), contracts.function.other() != Access::ReadWrite);
        for (&Passed { pointer, .. }, grant) in passed.iter().zip(&mut latitude.grants) {
            let is_useless = pointer.poison | is_object(pointer.object(), NOWHERE).only_if(!self.world.null_is_valid);
            grant.conditions().into_iter().for_each(|condition| *condition &= !is_useless);
            let is_wild = is_object(pointer.object(), WILD) & !pointer.bits.is_zero();
            let what = "passing a pointer made from an integer to a function with limited effects";
            self.cut_if(is_wild & (grant.rights.reads | grant.rights.writes).only_if(is_limited), what);
            for (index, condition) in locals_in(pointer.object()) {
                self.show(index, self.here(condition));
            }
        }
        let may_be_forwarded =
            |param: &Contract| param.by_value.is_some() || param.no_alias || !param.initializes.is_empty();
        let call = OutsideCall {
            site: self.site,
            guard: self.guard(),
            is_quiet,
            position: self.state.calls,
            callee: callee.clone(),
            args: seen.into_iter().map(|(_, seen)| seen).collect(),
            results: results.clone(),
            memory: self.state.memory,
            reads: self.reach(&latitude, &passed, |rights| rights.reads),
            is_flexible: contracts.function.will_return && is_limited || contracts.params.iter().any(may_be_forwarded),
            extras: Extras::of(contracts),
            latitude,
            ending: Ending { result: Value::new(), halts: Term::truth(false), unwinds: Term::truth(false) },
        };
        (call, passed)
    }

    /// Lets the target's callee do all that the source let it, unless its declaration says otherwise.
    fn follow_source(
        &mut self,
        call: &mut OutsideCall,
        precedents: &[Precedent],
        declared: &Contracts,
        passed: &[Passed],
    ) {
        let (own, limits) = (call.latitude.clone(), self.limits_of(declared, passed, !call.results.is_empty()));
        call.latitude =
            precedents.iter().fold(own.clone(), |rest, it| Latitude::choose(it.condition, &it.latitude, &rest));
        call.reads = self.reach(&call.latitude, passed, |rights| rights.reads);
        let broken = call.latitude.beyond(limits, &own);
        let may_be_implied = broken.halts.only_if(self.scopes[0].contracts.function.must_progress);
        self.doubt_if(may_be_implied, "what `mustprogress` says of callees");
        self.undefined_if(
            broken.allows_anything(),
            "the callee may do something that only the target's attributes forbid",
        );
    }

    fn note_unchecked_promises(&mut self, contracts: &Contracts, writes: &Reach) {
        let followed = || self.scopes.iter().flat_map(|scope| &scope.followed);
        let is_exclusive = followed().any(|param| param.contract.no_alias);
        if self.side == Side::Source {
            self.doubt_if(Term::truth(is_exclusive && !writes.is_empty()), "what `noalias` says of callees");
            let is_dying =
                contracts.params.iter().any(|param| param.is_dead_on_return || !param.initializes.is_empty());
            self.doubt_if(Term::truth(is_dying), "`initializes` and `dead_on_return` on an outside call");
            return;
        }
        let source = self.original.0.function(self.original.1).expect("it is a function");
        let had = |index, kind| self.original.0[source.attributes.param(index)].has(kind);
        let is_new = self.scopes[0].followed.iter().any(|param| {
            param.contract.no_alias && !had(param.index, llvet_ir::AttributeKind::NoAlias)
                || param.contract.is_dead_on_unwind && !had(param.index, llvet_ir::AttributeKind::DeadOnUnwind)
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
                    let is_current = is_in_step | !earlier.latitude.hidden.reads;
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
                latitude: earlier.latitude.clone(),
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
        contracts: &Contracts,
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
                        && call.memory != Memory::INITIAL,
                ),
                "a reading call whose arguments the source chooses",
            );
        }
        let given = |(index, &kind): (usize, &Kind)| self.world.given(kind, &format!("{name} {index}"), &key, locals);
        let mut result: Value = call.results.iter().enumerate().map(given).collect();
        if let Some(index) = contracts.params.iter().position(|param| param.is_returned) {
            let is_alike = |(a, b): (&Scalar, &Scalar)| a.bits.width() == b.bits.width();
            if args[index].len() != result.len() || !args[index].iter().zip(&result).all(is_alike) {
                return Err("`returned` at another type".into());
            }
            result = args[index].clone();
        } else if contracts.result.no_alias && !call.is_quiet && matches!(call.results[..], [Kind::Pointer(_)]) {
            let size = Term::ask("new size", &key, self.world.width - 1).resize(self.world.width);
            let index = self.reserve(Storage::Heap, size, 1)?;
            self.world.locals[index].base = Term::ask("new base", &key, self.world.width);
            let at = self.enliven(index);
            let from = Scalar::pointer(outer_object("new contents", &key), at.bits);
            self.change(Change::Write { at, length: size, contents: Contents::Copy { memory: Memory::INITIAL, from } });
            let null = Scalar::pointer(object_id(NOWHERE), at.bits);
            result = vec![Scalar::choose(Term::ask("new null", &key, 1), &null, &at).poisoned_if(result[0].poison)];
        }
        let halts = call.latitude.halts & Term::ask(&format!("{name} halts"), &key, 1);
        let mut unwinds = !halts & call.latitude.unwinds & Term::ask(&format!("{name} unwinds"), &key, 1);
        if !unwinds.is_never() {
            unwinds &= self.world.rare_freedom("an exception");
        }
        Ok(Ending { result, halts, unwinds })
    }
}

/// One of the source's calls, and the condition for another call to be the same.
struct Precedent {
    condition: Term,
    latitude: Latitude,
    /// Present if it is quiet.
    ending: Option<Ending>,
}
