//! Calls of functions whose bodies are not known.
//!
//! A call that may write is an event: both sides must make the same ones in the same order, and the k-th gets the
//! environment's k-th answer. One that writes nothing is *quiet*: it may be moved, merged or dropped, but the target
//! may make it only if the source does. A callee may do whatever the source's attributes leave open.

use std::rc::Rc;

use llvet_ir::{CaptureComponents, MemoryLocation};
use llvet_machine::Site;

use super::compare::Seen;
use super::contract::Contracts;
use super::memory::{Change, Contents, Havoc, Memory, Reach};
use super::objects::{NOWHERE, Storage, WILD, is_object, local_id, locals_in, object_id, outer_object};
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

/// What a callee may do is a list of conditions: these, and then [`PER_POINTER`] for each pointer argument.
const READS_OUTER: usize = 0;
const WRITES_OUTER: usize = 1;
const READS_LOCALS: usize = 2;
const WRITES_LOCALS: usize = 3;
const READS_HIDDEN: usize = 4;
const WRITES_HIDDEN: usize = 5;
const HALTS: usize = 6;
const UNWINDS: usize = 7;
const FREES: usize = 8;
const USES_STACK: usize = 9;
const SYNCHRONISES: usize = 10;
const CALLS_BACK: usize = 11;
const GENERAL: usize = 12;
/// To read through it, to write through it, to keep it and to return it.
const PER_POINTER: usize = 4;

/// Each promise by its attribute's name and the position of its argument.
#[derive(PartialEq, Eq)]
pub struct Extras(Vec<(&'static str, usize, Vec<(i64, i64)>)>);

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
    latitude: Vec<Term>,
    ending: Ending,
}

impl OutsideCall {
    pub fn has_type_of(&self, other: &Self) -> bool {
        let shape = |seen: &Seen| (seen.first.bits.width(), seen.first.provenance.is_some());
        self.results == other.results && self.args.iter().map(shape).eq(other.args.iter().map(shape))
    }
}

impl Encoder<'_, '_> {
    /// What the callee may do by `contracts` and by the promises of the calls that are active.
    fn latitude(&self, contracts: &Contracts, pointers: &[(usize, Scalar)], has_result: bool) -> Vec<Term> {
        let own = contracts.function;
        let all = |allows: &dyn Fn(super::contract::Promises) -> bool| {
            allows(own) && self.scopes.iter().all(|scope| allows(scope.contracts.function))
        };
        let escaped = self.world.escaped(self.side);
        let has_escaped = Term::any(escaped.iter().map(|&(_, condition)| condition));
        let mut latitude = vec![Term::truth(false); GENERAL];
        latitude[READS_OUTER] = Term::truth(all(&|p| p.other().reads()));
        latitude[WRITES_OUTER] = Term::truth(all(&|p| p.other().writes()));
        latitude[READS_LOCALS] = has_escaped.only_if(own.other().reads());
        latitude[WRITES_LOCALS] = has_escaped.only_if(own.other().writes());
        latitude[READS_HIDDEN] = Term::truth(all(&|p| p.memory.get(MemoryLocation::Inaccessible).reads()));
        latitude[WRITES_HIDDEN] =
            Term::truth(own.is_marker || all(&|p| p.memory.get(MemoryLocation::Inaccessible).writes()));
        latitude[HALTS] = Term::truth(all(&|p| !p.will_return));
        latitude[UNWINDS] = Term::truth(all(&|p| !p.no_unwind));
        let argument = own.memory.get(MemoryLocation::Argument);
        let mut on_stack = Term::any(
            escaped
                .iter()
                .map(|&(index, condition)| condition.only_if(self.world.locals[index].storage == Storage::Stack)),
        );
        for &(index, pointer) in pointers {
            let (contract, provenance) = (&contracts.params[index], pointer.based_on());
            let (rights, access) = (self.rights(provenance), contract.access.intersect(argument));
            let is_copied = contract.by_value.is_some();
            let is_private = Term::any(
                self.scopes
                    .iter()
                    .map(|scope| scope.is_from(provenance, |c| c.captures.other == CaptureComponents::NONE)),
            );
            let leaks = |parts: CaptureComponents| !is_copied && (parts.provenance || parts.read_provenance);
            on_stack |=
                self.world.is_local(provenance.object, |_, local| local.storage == Storage::Stack).only_if(!is_copied);
            latitude.extend([
                rights.reads.only_if(access.reads() || is_copied),
                rights.writes.only_if(access.writes() && !is_copied),
                (!is_private).only_if(leaks(contract.captures.other)),
                Term::truth(leaks(contract.captures.ret) && has_result),
            ]);
        }
        let by_pointers = latitude[GENERAL..].chunks(PER_POINTER).map(|pointer| pointer[1]);
        let writes =
            Term::any([WRITES_OUTER, WRITES_LOCALS, WRITES_HIDDEN].map(|bit| latitude[bit])) | Term::any(by_pointers);
        latitude[FREES] = writes.only_if(all(&|p| !p.no_free));
        latitude[USES_STACK] = on_stack.only_if(!own.is_tail);
        latitude[SYNCHRONISES] = writes.only_if(all(&|p| !p.no_sync));
        latitude[CALLS_BACK] = writes.only_if(all(&|p| !p.no_recurse));
        let can_keep = writes | latitude[UNWINDS];
        latitude[GENERAL..].chunks_mut(PER_POINTER).for_each(|pointer| pointer[2] &= can_keep);
        latitude
    }

    /// The objects that the callee may read (`way` 0) or write (1).
    fn reach(&self, latitude: &[Term], pointers: &[(usize, Scalar)], copied: &[bool], way: usize) -> Reach {
        let is_allowed =
            |object| latitude[USES_STACK] | !self.world.is_local(object, |_, local| local.storage == Storage::Stack);
        let escaped = self.world.escaped(self.side).into_iter();
        let escaped = escaped.map(|(index, condition)| {
            (local_id(index), condition & latitude[READS_LOCALS + way] & is_allowed(local_id(index)))
        });
        let passed = pointers.iter().zip(latitude[GENERAL..].chunks(PER_POINTER)).map(|(&(index, pointer), may)| {
            (pointer.object(), may[way] & (is_allowed(pointer.object()) | Term::truth(copied[index])))
        });
        Reach { outer: latitude[READS_OUTER + way], objects: escaped.chain(passed).collect() }
    }

    pub(super) fn call_outside(&mut self, request: Request) -> Result<Value, Unmodelled> {
        let Request { callee, args, results, contracts, declared } = request;
        let seen: Vec<(usize, Seen)> = args
            .iter()
            .enumerate()
            .flat_map(|(index, arg)| arg.iter().map(move |&a| (index, a)))
            .map(|(index, a)| (index, Seen::by(self.side, a)))
            .collect();
        let pointers: Vec<(usize, Scalar)> =
            seen.iter().map(|(index, seen)| (*index, seen.first)).filter(|(_, a)| a.provenance.is_some()).collect();
        let has_result = !results.is_empty();
        let mut own = self.latitude(&contracts, &pointers, has_result);
        let is_quiet = [WRITES_OUTER, WRITES_LOCALS, WRITES_HIDDEN].iter().all(|&bit| own[bit].is_never())
            && own[GENERAL..].chunks(PER_POINTER).all(|pointer| pointer[1].is_never());
        for (&(_, pointer), may) in pointers.iter().zip(own[GENERAL..].chunks_mut(PER_POINTER)) {
            let is_useless = pointer.poison | is_object(pointer.object(), NOWHERE).only_if(!self.world.null_is_valid);
            may.iter_mut().for_each(|condition| *condition &= !is_useless);
            self.cut_if(
                is_object(pointer.object(), WILD)
                    & !pointer.bits.is_zero()
                    & (may[0] | may[1]).only_if(!is_open_to_all(&contracts)),
                "passing a pointer made from an integer to a function with limited effects",
            );
            for (index, condition) in locals_in(pointer.object()) {
                let condition = self.here(condition);
                self.show(index, condition);
            }
        }
        let copied: Vec<bool> = contracts.params.iter().map(|contract| contract.by_value.is_some()).collect();
        let promises = contracts.function;
        let mut call = OutsideCall {
            site: self.site,
            guard: self.guard(),
            is_quiet,
            position: self.state.calls,
            callee,
            args: seen.into_iter().map(|(_, seen)| seen).collect(),
            results,
            memory: self.state.memory,
            reads: self.reach(&own, &pointers, &copied, 0),
            is_flexible: promises.will_return && !is_open_to_all(&contracts)
                || contracts
                    .params
                    .iter()
                    .any(|param| param.by_value.is_some() || param.no_alias || !param.initializes.is_empty()),
            extras: Extras::of(&contracts),
            latitude: own.clone(),
            ending: Ending { result: Value::new(), halts: Term::truth(false), unwinds: Term::truth(false) },
        };
        let precedents = self.precedents(&call);
        let is_repeat = Term::any(precedents.iter().filter(|p| p.ending.is_some()).map(|p| p.condition));
        if self.side == Side::Target {
            // The callee may do all that the source let it, unless its declaration says otherwise.
            let limits = self.limits_of(&declared, &pointers, has_result);
            call.latitude = precedents.iter().fold(own.clone(), |rest, p| Vec::choose(p.condition, &p.latitude, &rest));
            let broken =
                call.latitude.iter().zip(&limits).zip(&own).map(|((&may, &limit), &allowed)| may & limit & !allowed);
            let broken: Vec<Term> = broken.collect();
            self.undefined_if(
                Term::any(broken.iter().copied()),
                "the callee may do something that only the target's attributes forbid",
            );
            self.doubt_if(
                broken[HALTS].only_if(self.scopes[0].contracts.function.must_progress),
                "what `mustprogress` says of callees",
            );
            let is_new = (!is_repeat).only_if(is_quiet && !promises.is_speculatable);
            self.undefined_if(is_new, "the source makes no such call, and the callee may have UB");
            call.reads = self.reach(&call.latitude, &pointers, &copied, 0);
        }
        let writes = self.reach(&call.latitude, &pointers, &copied, 1);
        let mut returnable = Vec::new();
        for (&(_, pointer), may) in pointers.iter().zip(call.latitude[GENERAL..].chunks(PER_POINTER)) {
            for (index, condition) in locals_in(pointer.object()) {
                let is_kept = self.here(condition & may[2]);
                self.escape(index, is_kept);
                returnable.push((index, condition & may[3]));
            }
        }
        self.note_unchecked_promises(&contracts, &writes);
        let escaped = self.world.escaped(self.side);
        returnable.extend(escaped.iter().copied());
        call.ending = self.ending(&call, &returnable, &contracts, &args)?;
        for precedent in precedents.iter().rev() {
            if let Some(ending) = &precedent.ending {
                call.ending = Ending::choose(precedent.condition, ending, &call.ending);
            }
        }
        if !is_quiet {
            let (number, before) = (call.position.plus(1), self.state.memory);
            let may_free = call.latitude[FREES] & self.world.rare_freedom("an outside call that frees memory");
            self.change(Change::Call(Rc::new(Havoc {
                number,
                reads: call.reads.clone(),
                writes,
                may_free,
                locals: escaped,
            })));
            self.state.memory = self.world.history.choose(is_repeat, before, self.state.memory);
            self.state.calls = is_repeat.ite(call.position, number);
        }
        let (guard, Ending { result, halts, unwinds }) = (call.guard, call.ending.clone());
        if !(guard & unwinds).is_never() {
            self.behaviour.unwindings.push((guard & unwinds, self.state.memory));
        }
        self.behaviour.stopped |= guard & (halts | unwinds);
        call.guard &= !is_repeat.only_if(!is_quiet);
        self.behaviour.calls.push(call);
        Ok(result.into_iter().map(|scalar| scalar.look(Role::Undef)).collect())
    }

    /// What a declaration alone lets the callee do.
    fn limits_of(&mut self, declared: &Contracts, pointers: &[(usize, Scalar)], has_result: bool) -> Vec<Term> {
        let scopes = std::mem::take(&mut self.scopes);
        let limits = self.latitude(declared, pointers, has_result);
        self.scopes = scopes;
        limits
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
                    let is_current = is_in_step | !earlier.latitude[READS_HIDDEN];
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
        let halts = call.latitude[HALTS] & Term::ask(&format!("{name} halts"), &key, 1);
        let mut unwinds = !halts & call.latitude[UNWINDS] & Term::ask(&format!("{name} unwinds"), &key, 1);
        if !unwinds.is_never() {
            unwinds &= self.world.rare_freedom("an exception");
        }
        Ok(Ending { result, halts, unwinds })
    }
}

/// Whether the callee may read and write every object that has escaped.
fn is_open_to_all(contracts: &Contracts) -> bool {
    contracts.function.other() == llvet_ir::Access::ReadWrite
}

/// One of the source's calls, and the condition for another call to be the same.
struct Precedent {
    condition: Term,
    latitude: Vec<Term>,
    /// Present if it is quiet.
    ending: Option<Ending>,
}

impl OutsideCall {
    fn sees_memory(&self) -> bool {
        !self.reads.is_empty() || !self.latitude[READS_HIDDEN].is_never()
    }
}
