//! Calls of functions whose bodies are not known.
//!
//! A call that may write is an event: both sides must make the same ones in the same order, and the k-th gets the
//! environment's k-th answer. One that writes nothing is *quiet*: it may be moved, merged or dropped, but the target
//! may make it only if the source does. A callee may do whatever the source's attributes leave open.

mod obligations;
mod repeats;

use std::rc::Rc;

use llvet_ir::{Access, MemoryLocation};
use llvet_machine::Site;
use llvet_semantics::decoded::{Contract, ParamContract};

use super::compare::Seen;
use super::memory::{CALLS, Change, Contents, Havoc, MemoryVersion, Reach};
use super::objects::{NOWHERE, Storage, WILD, is_object, locals_in, object_id, outer_object};
use super::passing::Passing;
use super::permissions::{Passed, Permissions, has_data};
use super::promises::Promises;
use super::value::{Choose, Kind, MARKS, Provenance, Scalar, Value};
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
    pub passing: Passing,
    pub args: Vec<Value>,
    pub results: Vec<Kind>,
    pub call_contract: Contract,
    /// The part of `call_contract` that is known to be true of the callee.
    pub declared: Contract,
}

/// How a call ends.
#[derive(Clone)]
struct Ending {
    result: Value,
    halts: Term,
    unwinds: Term,
    exception: Scalar,
}

impl Choose for Ending {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        let (halts, unwinds) = (condition.ite(a.halts, b.halts), condition.ite(a.unwinds, b.unwinds));
        let exception = Scalar::choose(condition, &a.exception, &b.exception);
        Self { result: Value::choose(condition, &a.result, &b.result), halts, unwinds, exception }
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
    passing: Passing,
    /// Stands for all that a quiet callee chooses.
    choice: Term,
    shaping: Promises,
    unchecked: Promises,
    permissions: Permissions,
    ending: Ending,
}

impl OutsideCall {
    fn sees_memory(&self) -> bool {
        !self.reads.is_empty() || !self.permissions.hidden.reads.is_never()
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        let shape = |seen: &Seen| (seen.first.bits.width(), seen.first.provenance.is_some());
        self.results == other.results && self.args.iter().map(shape).eq(other.args.iter().map(shape))
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        self.passing == other.passing && self.has_shape_of(other)
    }
}

impl Encoder<'_, '_> {
    pub(super) fn call_outside(&mut self, request: Request) -> Result<Value, Unmodelled> {
        let (mut call, passed) = self.prepare(&request);
        let (precedents, may_unwind) = (self.precedents(&call), call.permissions.unwinds);
        let is_repeat = Term::any(precedents.iter().filter(|it| it.ending.is_some()).map(|it| it.condition));
        if self.side == Side::Target {
            self.follow_source(&mut call, &precedents, &request.declared, &passed);
            let is_new = (!is_repeat).only_if(call.is_quiet && !request.declared.function.speculatable);
            self.undefined_if(is_new, "the source makes no such call, and the callee may have UB");
        }
        let writes = self.reach(&call.permissions, &passed, |rights| rights.writes);
        self.note_unchecked_promises(&request.call_contract, &call, &passed, &writes);
        let (mut returnable, returnable_marks) = self.hand_over(&call, &passed);
        let escaped = self.world.escaped(self.side);
        returnable.extend(escaped.iter().copied());
        call.ending = self.ending(&call, &returnable, &request.call_contract)?;
        for (condition, ending) in precedents.iter().rev().filter_map(|it| Some((it.condition, it.ending.as_ref()?))) {
            call.ending = Ending::choose(condition, ending, &call.ending);
        }
        if !call.is_quiet {
            let (number, before) = (call.position.plus(1), self.state.memory);
            let may_free = call.permissions.frees & self.world.rare_freedom("an outside call that frees memory");
            let (reads, marks) = (call.reads.clone(), self.leaked_marks);
            self.change(Change::Call(Rc::new(Havoc { number, reads, writes, may_free, locals: escaped, marks })));
            self.state.memory = self.world.history.choose(is_repeat, before, self.state.memory);
            self.state.calls = is_repeat.ite(call.position, number);
            self.state.epoch = call.permissions.hands_over().ite(number, self.state.epoch);
        }
        let Ending { result, halts, unwinds, exception } = call.ending.clone();
        let marks = self.leaked_marks | returnable_marks;
        let own = |scalar: Scalar| {
            let provenance = scalar.provenance.map(|it| Provenance { marks: it.marks & marks, ..it });
            Scalar { provenance, ..scalar }.look(Role::Undef)
        };
        self.undefined_if(unwinds & !may_unwind, "an exception leaves a `nounwind` function");
        self.unwind_if(unwinds, own(exception));
        self.behaviour.stopped |= call.guard & halts;
        call.guard &= !is_repeat.only_if(!call.is_quiet);
        self.behaviour.calls.push(call);
        let Some(index) = request.call_contract.params.iter().position(|param| param.returned) else {
            return Ok(result.into_iter().map(own).collect());
        };
        let shape = |scalar: &Scalar| (scalar.bits.width(), scalar.provenance.is_some());
        if !request.args[index].iter().map(shape).eq(result.iter().map(shape)) {
            return Err("`returned` at another type".into());
        }
        Ok(request.args[index].iter().map(|scalar| scalar.look(Role::Undef)).collect())
    }

    /// Lets the callee keep the pointers that it may. Gives the locals and the marks that it may only return.
    fn hand_over(&mut self, call: &OutsideCall, passed: &[Passed]) -> (Vec<(usize, Term)>, Term) {
        let (mut locals, mut marks) = (Vec::new(), Term::zero(MARKS));
        for (Passed { pointer, .. }, grant) in passed.iter().zip(&call.permissions.grants) {
            let keeps = grant.keeps | grant.returns.only_if(has_data(&call.results));
            self.leak(pointer.based_on(), keeps);
            marks |= grant.returns.ite(pointer.based_on().marks, Term::zero(MARKS));
            for (index, condition) in locals_in(pointer.object()) {
                self.escape(index, self.here(condition & keeps));
                locals.push((index, condition & grant.returns));
            }
        }
        (locals, marks)
    }

    /// The call as this side alone sees it, without its ending. The locals that it is given are shown.
    fn prepare(
        &mut self,
        Request { callee, passing, args, results, call_contract, .. }: &Request,
    ) -> (OutsideCall, Vec<Passed>) {
        let scalars = args.iter().enumerate().flat_map(|(index, arg)| arg.iter().map(move |&scalar| (index, scalar)));
        let seen: Vec<(usize, Seen)> = scalars.map(|(index, scalar)| (index, Seen::by(self.side, scalar))).collect();
        let passed = seen.iter().filter(|(_, seen)| seen.first.provenance.is_some()).map(|&(index, seen)| Passed {
            index,
            pointer: seen.first,
            is_copied: call_contract.params[index].byval.is_some(),
        });
        let passed: Vec<Passed> = passed.collect();
        // This comes first: what they hold escapes, and that is within the callee's reach.
        for (index, condition) in passed.iter().flat_map(|it| locals_in(it.pointer.object())) {
            self.show(index, self.here(condition));
        }
        let mut permissions = self.permissions(call_contract, &passed, results);
        // A marker, which has no address, is seen to happen whatever its callers promise about memory. So is a
        // `convergent` call, which other threads take part in.
        permissions.hidden.writes |= Term::truth(callee.pointer.is_none() || call_contract.function.convergent);
        let (is_quiet, is_limited) =
            (permissions.writes().is_never(), call_contract.function.other_memory() != Access::ReadWrite);
        for (&Passed { pointer, .. }, grant) in passed.iter().zip(&mut permissions.grants) {
            let is_useless = pointer.poison | is_object(pointer.object(), NOWHERE).only_if(!self.world.null_is_valid);
            grant.conditions().into_iter().for_each(|condition| *condition &= !is_useless);
            grant.details().for_each(|detail| *detail &= !is_useless);
            let is_wild = is_object(pointer.object(), WILD) & !pointer.bits.is_zero();
            let what = "passing a pointer made from an integer to a function with limited effects";
            self.cut_if(is_wild & (grant.rights.reads | grant.rights.writes).only_if(is_limited), what);
        }
        let may_be_forwarded = |param: &ParamContract| {
            param.byval.is_some() || param.pointer.noalias || !param.pointer.initializes.is_empty()
        };
        let choice = match self.side {
            _ if !self.depth.callees_choose => Term::zero(CALLS),
            Side::Source => self.choice(CALLS, "callee"),
            Side::Target => Term::number(CALLS, self.behaviour.calls.len() as u64),
        };
        let only_writes = MemoryLocation::ALL.iter().all(|&place| !call_contract.function.memory.get(place).reads());
        let (no, nowhere) = (Term::truth(false), Scalar::pointer(object_id(NOWHERE), self.world.word(0)));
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
                || only_writes
                || call_contract.params.iter().any(may_be_forwarded),
            passing: passing.clone(),
            choice,
            shaping: Promises::shaping(call_contract),
            unchecked: Promises::unchecked(call_contract),
            permissions,
            ending: Ending { result: Value::new(), halts: no, unwinds: no, exception: nowhere },
        };
        (call, passed)
    }

    /// The source's calls that this one may be the same as.
    fn precedents(&mut self, call: &OutsideCall) -> Vec<Precedent> {
        let earlier = self.source.unwrap_or(&self.behaviour).calls.iter().filter(|earlier| earlier.has_shape_of(call));
        let (mut found, mut unchecked) = (Vec::new(), Vec::new());
        let (mut changed, mut is_passed_otherwise) = (Term::truth(false), Term::truth(false));
        for earlier in earlier {
            let is_alike = earlier.guard & self.world.same_callee(&earlier.callee, &call.callee);
            let is_in_step = earlier.position.equals(call.position);
            let (condition, ending) = match (earlier.is_quiet, self.side) {
                _ if is_alike.is_never() || self.world.history.is_spent() => continue,
                _ if earlier.passing != call.passing => {
                    is_passed_otherwise |= is_alike.only_if(self.side == Side::Target);
                    continue;
                }
                (false, Side::Target) => (is_alike & is_in_step, None),
                (false, Side::Source) => continue,
                (true, Side::Source) if !call.is_quiet || !earlier.sees_memory() => continue,
                (true, side) => {
                    let is_current = is_in_step | !earlier.permissions.hidden.reads;
                    let same_inputs = self.world.same_inputs(earlier, call, side);
                    (is_alike & is_current & same_inputs, Some(earlier.ending.with_choice(earlier.choice, call.choice)))
                }
            };
            if self.side == Side::Target {
                changed |= condition.only_if(earlier.shaping != call.shaping);
                unchecked.extend(call.unchecked.beyond(&earlier.unchecked).map(|promise| (condition, promise)));
            }
            found.extend((!condition.is_never()).then(|| Precedent {
                condition,
                ending,
                permissions: earlier.permissions.clone(),
            }));
        }
        for (condition, promise) in unchecked {
            self.gap_if(condition, promise);
        }
        self.doubt_if(is_passed_otherwise, "a change to how the arguments or the result of a call are passed");
        self.cut_if(changed, "a change to `noalias`, `returned`, `byval` or their kin on an outside call");
        found
    }

    /// The environment's answer to a call that repeats no other.
    fn ending(
        &mut self,
        call: &OutsideCall,
        locals: &[(usize, Term)],
        call_contract: &Contract,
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
            key.extend(self.depth.callees_choose.then_some(call.choice));
        }
        let given = |(index, &kind): (usize, &Kind)| self.world.given(kind, &format!("{name} {index}"), &key, locals);
        let mut result: Value = call.results.iter().enumerate().map(given).collect();
        if call_contract.result.pointer.noalias
            && !call_contract.params.iter().any(|param| param.returned)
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
        let exception =
            self.world.given_defined(Kind::Pointer(self.world.width), &format!("{name} throws"), &key, locals);
        Ok(Ending { result, halts, unwinds, exception })
    }
}

/// One of the source's calls, and the condition for another call to be the same.
struct Precedent {
    condition: Term,
    permissions: Permissions,
    /// Present if it is quiet.
    ending: Option<Ending>,
}
