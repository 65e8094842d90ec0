//! Encodes both sides on the same inputs, and lists the ways in which the target may go beyond the source.

use std::collections::BTreeMap;

use llvet_ir::{Function, Module};
use llvet_machine::Site;
use llvet_semantics::decoded::{Contract, FunctionContract};

use super::allocators::ALLOCATING_FUNCTIONS;
use super::compare::{ByteCheck, Probe, Seen};
use super::constants::reachable_globals;
use super::contract::requires_defined;
use super::control::promises_progress;
use super::memory::{CALLS, History, MemoryVersion, POISON};
use super::objects::locals_in;
use super::passing::Passing;
use super::placement::Placement;
use super::spaces::Spaces;
use super::value::{Choose, Kind, MARKS, Scalar, Value, kinds};
use super::{Behaviour, Depth, Encoder, Incident, State, Unmodelled, World, any_of};
use crate::globals::Pair;
use crate::solve::{Session, Unknown};
use crate::term::{Op, Role, SOURCE_ROLES, Term};
use crate::{FunctionRef, Side};

/// A way in which the target goes beyond the source. Indices are into each side's calls.
pub enum Mismatch {
    /// The result of one scalar differs.
    Result(usize),
    /// One returns and the other does not.
    Ending,
    /// A byte differs, at the end or as one of the source's calls is made.
    Byte(ByteCheck, Option<usize>),
    /// An object is alive on one side only, or smaller in the target.
    Life(Option<usize>),
    /// The other side makes no call in the place of this one.
    LoneCall(Side, usize),
    /// The target's call has another callee or other arguments.
    Call(usize),
    /// The outside sees a local at an address that the source's cannot have.
    Address,
}

/// How one side ends.
pub struct SideExit {
    pub returns: Term,
    pub result: Value,
    pub seen: Vec<Seen>,
    unwinds: Term,
    exception: Scalar,
    memory: MemoryVersion,
}

pub struct Encoding<'m> {
    pub world: World<'m>,
    pub arguments: Vec<Value>,
    pub sides: [Behaviour; 2],
    pub exits: [SideExit; 2],
    pub breaches: Vec<(Term, Mismatch)>,
    pub probe: Probe,
    pub placement: Placement,
}

/// Why there is no encoding.
pub enum Refusal {
    Unmodelled(Unmodelled),
    Unknown(Unknown),
}

impl From<Unmodelled> for Refusal {
    fn from(what: Unmodelled) -> Self {
        Self::Unmodelled(what)
    }
}

fn function_of((module, global): FunctionRef<'_>) -> &Function {
    module.function(global).expect("the subject is a function")
}

fn signature(subject: FunctionRef<'_>) -> Result<Vec<Vec<Kind>>, Unmodelled> {
    let function = function_of(subject);
    function.params.iter().map(|param| param.ty).chain([function.result]).map(|ty| kinds(subject.0, ty)).collect()
}

fn has_narrow_lanes(module: &Module) -> bool {
    let is_narrow = |ty| module.types.int_width(module.types.scalar(ty)).is_some_and(|width| width % 8 != 0);
    module.types.iter().any(|(ty, _)| module.types.lanes(ty).is_some() && is_narrow(ty))
}

fn contract_of(subject: FunctionRef<'_>) -> Contract {
    Contract::of_function(subject.0, function_of(subject))
}

impl<'m> World<'m> {
    pub(super) fn new(
        subjects: [FunctionRef<'m>; 2],
        has_undef_inputs: bool,
        session: Session<'_>,
    ) -> Result<Self, Unmodelled> {
        let module = subjects[0].0;
        let (layout, pointer) = (module.data_layout(), module.data_layout().pointer(0));
        if layout != subjects[1].0.data_layout() {
            return Err("a change of data layout".into());
        }
        if pointer.bits != pointer.index_bits || !matches!(pointer.bits, 8 | 16 | 32 | 64) {
            return Err("pointers of this layout".into());
        }
        let (after, named) = (subjects[1].0, || reachable_globals(subjects[1]).into_iter());
        let mut world = Self {
            pair: Pair::new(subjects.map(|(module, _)| module)),
            width: pointer.bits,
            is_big_endian: layout.big_endian,
            null_is_valid: FunctionContract::of(module, function_of(subjects[0]).attributes.function)
                .null_pointer_is_valid,
            poison_width: if subjects.iter().any(|(module, _)| has_narrow_lanes(module)) { 8 } else { 1 },
            has_undef_inputs,
            could_take_undef: false,
            is_undef_partial: false,
            repeats_looks: false,
            globals: Vec::new(),
            locals: Vec::new(),
            published: Default::default(),
            history: History::new(),
            deadline: session.deadline,
            lazy_facts: Vec::new(),
            doubts: Vec::new(),
            hints: Vec::new(),
            source_commits: false,
            target_casts_pointers: false,
            target_allocates: named().any(|global| ALLOCATING_FUNCTIONS.contains(&&*after.global_name(global))),
            elides_allocators: !named()
                .filter_map(|global| after.function(global))
                .any(|function| FunctionContract::of(after, function.attributes.function).allockind.is_some()),
            has_other_spaces: Spaces::of(subjects).has_others(),
        };
        world.declare_globals(subjects)?;
        Ok(world)
    }
}

impl<'a, 'm> Encoder<'a, 'm> {
    /// It encodes the target if it is given the `source`.
    pub(super) fn new(
        world: &'a mut World<'m>,
        subject @ (module, global): FunctionRef<'m>,
        source: Option<&'a Behaviour>,
        original: &'a Contract,
        depth: Depth,
    ) -> Self {
        let (side, no_calls) = (if source.is_some() { Side::Target } else { Side::Source }, Term::zero(CALLS));
        let (undefined, bounds, cuts, gaps, calls, values, unwindings, odd_widths, accesses) = Default::default();
        Self {
            world,
            module,
            side,
            source,
            original,
            depth,
            state: State { path: Term::truth(true), memory: MemoryVersion::INITIAL, calls: no_calls, epoch: no_calls },
            site: Site { global, inst: None },
            frames: Vec::new(),
            scopes: Vec::new(),
            handlers: Vec::new(),
            marks_used: 0,
            leaked_marks: Term::zero(MARKS),
            escaping_stores: Vec::new(),
            caught: Vec::new(),
            allocations: 0,
            behaviour: Behaviour {
                undefined,
                bounds,
                cuts,
                gaps,
                calls,
                values,
                unwindings,
                odd_widths,
                accesses,
                cast_pointers: Vec::new(),
                promises_progress: promises_progress(module, function_of(subject)),
                has_handlers: false,
                common_flags: None,
                sees_addresses: false,
                stopped: Term::truth(false),
            },
        }
    }
}

pub fn encode<'m>(
    subjects: [FunctionRef<'m>; 2],
    depth: Depth,
    has_undef_inputs: bool,
    session: Session<'_>,
) -> Result<Encoding<'m>, Refusal> {
    let shapes = signature(subjects[0])?;
    if shapes != signature(subjects[1])? {
        return Err(Unmodelled::from("a change of signature").into());
    }
    let mut world =
        World { is_undef_partial: depth.is_undef_partial, ..World::new(subjects, has_undef_inputs, session)? };
    if world.has_other_spaces && Spaces::of(subjects).may_be_confused() {
        return Err(
            Unmodelled::from("pointers of several address spaces in memory, or of two besides the first").into()
        );
    }
    let call_contract = contract_of(subjects[0]);
    let arguments = call_contract.params.iter().zip(&shapes).enumerate().map(|(index, (contract, shape))| {
        let lanes = shape.iter().enumerate().map(|(lane, &kind)| {
            let name = format!("argument {index} {lane}");
            if requires_defined(contract) {
                world.given_defined(kind, &name, &[], &[])
            } else if depth.definite_arguments.checked_shr(index as u32).is_some_and(|bits| bits & 1 == 1) {
                world.given_defined(kind, &name, &[], &[]).poisoned_if(Term::ask(&format!("{name}.{POISON}"), &[], 1))
            } else {
                world.given(kind, &name, &[], &[])
            }
        });
        lanes.collect()
    });
    let arguments: Vec<Value> = arguments.collect();
    let (source, source_exit) = encode_side(&mut world, subjects, None, &arguments, depth)?;
    let (mut target, target_exit) = encode_side(&mut world, subjects, Some(&source), &arguments, depth)?;
    let (accesses, probe) = ([&source.accesses[..], &target.accesses[..]], world.probe(Role::Late));
    let probe = Probe { offset: usual_base(&source).map_or(probe.offset, |base| probe.offset + base), ..probe };
    // What the source does after it has passed the bound is not known, and may pay for anything.
    let source_ends = !any_of(&source.bounds);
    let owed = (!source_ends.is_never())
        .then(|| [world.added_stores(accesses, probe), world.new_tags(accesses), world.changed_atomicity(accesses)]);
    let owed =
        owed.into_iter().flatten().flatten().map(|gap| Incident { condition: gap.condition & source_ends, ..gap });
    target.gaps.extend(owed.chain(changed_passing(&world, subjects)));
    world.doubt(Term::truth(world.has_other_spaces), "how address spaces lie to each other");
    let (sides, exits) = ([source, target], [source_exit, target_exit]);
    let (of_calls, of_exits) = (compare_calls(&mut world, &sides, probe), compare_exits(&mut world, &exits, probe));
    doubt_flexible_calls(&mut world, &sides, [&of_calls, &of_exits]);
    let mut breaches: Vec<_> = of_calls.into_iter().chain(of_exits).collect();
    breaches.retain(|(condition, _)| !condition.is_never());
    let has_exposed = world.locals.iter().any(|local| local.is_exposed);
    let has_calls = sides.iter().any(|side| !side.calls.is_empty());
    world.doubt(
        Term::truth(has_exposed && has_calls),
        "what callees do with a local whose address was taken as an integer",
    );
    let is_repacked = world.is_big_endian && sides[0].odd_widths != sides[1].odd_widths;
    world.doubt(Term::truth(is_repacked), "where a big-endian target puts the spare bits of a byte");
    let incidents =
        sides.iter().flat_map(|side| [&side.undefined, &side.bounds, &side.cuts, &side.gaps]).map(|list| any_of(list));
    let doubts = world.doubts.iter().map(|doubt| doubt.condition);
    let formulas: Vec<Term> = incidents.chain(doubts).chain(breaches.iter().map(|(condition, _)| *condition)).collect();
    let mut placement = world.place(&formulas, has_calls);
    world.history.check_limits().map_err(Refusal::Unknown)?;
    world.doubt((!placement.agrees).only_if(has_exposed), "which local objects of the two sides correspond");
    breaches.push((!placement.agrees, Mismatch::Address));
    world.mirror_undefined(&sides);
    placement.hints.append(&mut world.hints);
    if depth.callees_choose {
        placement.hints.extend(sides[0].likely_choices(&sides[1]));
    }
    Ok(Encoding { world, arguments, sides, exits, breaches, probe, placement })
}

/// The unknown part of the offset that the source writes at most often. Counting the probe's offset from there spares
/// the solver a subtraction for each of those writes.
fn usual_base(source: &Behaviour) -> Option<Term> {
    let mut counts: BTreeMap<Term, usize> = BTreeMap::new();
    for access in source.accesses.iter().map(|noted| noted.access).filter(|access| access.writes) {
        let offset = access.pointer.bits;
        let base = offset.split(Op::Add).filter(|(_, last)| last.is_constant()).map_or(offset, |(base, _)| base);
        *counts.entry(base).or_default() += usize::from(!base.is_constant() && !base.contains(SOURCE_ROLES));
    }
    counts.into_iter().filter(|&(_, count)| count > 0).max_by_key(|&(_, count)| count).map(|(base, _)| base)
}

/// Every caller would have to change with it.
fn changed_passing(world: &World<'_>, subjects: [FunctionRef<'_>; 2]) -> Option<Incident> {
    let passing =
        |side: usize| Passing::of_function(subjects[side].0, &world.pair.ids[side], function_of(subjects[side]));
    (passing(0) != passing(1)).then(|| Incident {
        condition: Term::truth(true),
        site: Site { global: subjects[1].1, inst: None },
        what: "a change to how the function is entered, or to how it is compiled".to_owned(),
        step: 0,
    })
}

fn encode_side<'m>(
    world: &mut World<'m>,
    subjects: [FunctionRef<'m>; 2],
    source: Option<&Behaviour>,
    arguments: &[Value],
    depth: Depth,
) -> Result<(Behaviour, SideExit), Refusal> {
    let side = if source.is_some() { Side::Target } else { Side::Source };
    let subject @ (_, global) = subjects[side as usize];
    let original = contract_of(subjects[0]);
    let mut encoder = Encoder::new(world, subject, source, &original, depth);
    let (function, call_contract) = (function_of(subject), contract_of(subject));
    let mut args = Vec::new();
    for ((argument, param), contract) in arguments.iter().zip(&function.params).zip(&call_contract.params) {
        args.push(encoder.enforce(contract, param.ty, argument.clone(), "an argument")?);
    }
    let promised = call_contract.result.clone();
    let result = encoder.enter(global, function, args, call_contract)?;
    let result = encoder.enforce(&promised, function.result, result, "the result")?;
    let seen: Vec<Seen> = result.iter().map(|&scalar| Seen::by(side, scalar)).collect();
    for (index, condition) in seen.iter().flat_map(|seen| locals_in(seen.first.object())) {
        encoder.escape(index, encoder.guard() & condition);
    }
    let (returns, memory) = (encoder.guard(), encoder.state.memory);
    let exception = Scalar::of_kind(Kind::Pointer(encoder.world.width), encoder.world.word(0));
    let mut exit = SideExit { returns, result, seen, unwinds: Term::truth(false), exception, memory };
    for unwinding in encoder.behaviour.unwindings.clone() {
        let State { path, memory, .. } = unwinding.state;
        exit.unwinds |= path;
        exit.exception = Scalar::choose(path, &unwinding.exception, &exit.exception);
        exit.memory = encoder.world.history.choose(path, memory, exit.memory);
        for (index, condition) in locals_in(unwinding.exception.object()) {
            encoder.escape(index, path & condition);
        }
    }
    encoder.world.history.check_limits().map_err(Refusal::Unknown)?;
    Ok((encoder.behaviour, exit))
}

fn memory_breaches(checks: Vec<ByteCheck>, call: Option<usize>) -> impl Iterator<Item = (Term, Mismatch)> {
    checks.into_iter().flat_map(move |check| {
        [(check.life_differs, Mismatch::Life(call)), (check.differs, Mismatch::Byte(check, call))]
    })
}

fn compare_calls(world: &mut World<'_>, sides: &[Behaviour; 2], probe: Probe) -> Vec<(Term, Mismatch)> {
    let events = |side: usize| sides[side].calls.iter().enumerate().filter(|(_, call)| !call.is_quiet);
    let mut is_paired = sides.each_ref().map(|side| vec![Term::truth(false); side.calls.len()]);
    let mut breaches = Vec::new();
    for ((i, source), (j, target)) in events(0).flat_map(|source| events(1).map(move |target| (source, target))) {
        let both = source.guard & target.guard & source.position.equals(target.position);
        if both.is_never() || world.history.is_spent() {
            continue;
        }
        is_paired[0][i] |= both;
        is_paired[1][j] |= both;
        let mut is_alike = world.same_callee(&source.callee, &target.callee).only_if(source.has_type_of(target));
        let guard = both & is_alike;
        if !guard.is_never() {
            is_alike &= Term::all(source.args.iter().zip(&target.args).map(|(&a, &b)| world.allows(guard, a, b)));
            let checks = world.check_memory(guard, [source.memory, target.memory], Some(&source.reads), probe);
            breaches.extend(memory_breaches(checks, Some(i)));
        }
        breaches.push((both & !is_alike, Mismatch::Call(j)));
    }
    for side in [Side::Source, Side::Target] {
        let lone = events(side as usize)
            .map(|(at, call)| (call.guard & !is_paired[side as usize][at], Mismatch::LoneCall(side, at)));
        breaches.extend(lone);
    }
    breaches
}

/// Calls that differ prove nothing if their attributes may allow that, unless the target has none left and so ends
/// differently.
fn doubt_flexible_calls(world: &mut World<'_>, sides: &[Behaviour; 2], breaches: [&[(Term, Mismatch)]; 2]) {
    let events = |side: usize| sides[side].calls.iter().filter(|call| !call.is_quiet);
    let is_flexible = Term::any(events(0).chain(events(1)).map(|call| call.guard.only_if(call.is_flexible)));
    if !is_flexible.is_never() {
        let [calls_differ, exits_differ] = breaches.map(|list| Term::any(list.iter().map(|(condition, _)| *condition)));
        let loses_effect = exits_differ & !Term::any(sides[1].calls.iter().map(|call| call.guard));
        let what = "moving, dropping or rewriting a call whose attributes may allow that";
        world.doubt(is_flexible & calls_differ & !loses_effect, what);
    }
}

fn compare_exits(world: &mut World<'_>, [source, target]: &[SideExit; 2], probe: Probe) -> Vec<(Term, Mismatch)> {
    let both = source.returns & target.returns;
    let results = source.seen.iter().zip(&target.seen).enumerate();
    let mut breaches: Vec<_> =
        results.map(|(at, (&a, &b))| (both & !world.allows(both, a, b), Mismatch::Result(at))).collect();
    let checks =
        world.check_memory(both | source.unwinds & target.unwinds, [source.memory, target.memory], None, probe);
    breaches.extend(memory_breaches(checks, None));
    let both_unwind = source.unwinds & target.unwinds;
    let [thrown, rethrown] =
        [(Side::Source, source), (Side::Target, target)].map(|(side, it)| Seen::by(side, it.exception));
    breaches.push((both_unwind & !world.allows(both_unwind, thrown, rethrown), Mismatch::Ending));
    breaches.push((source.returns ^ target.returns | source.unwinds ^ target.unwinds, Mismatch::Ending));
    breaches
}
