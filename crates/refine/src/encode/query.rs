//! Encodes both sides on the same inputs, and lists the ways in which the target may go beyond the source.

use llvet_ir::{Function, Module};
use llvet_machine::Site;
use llvet_semantics::decoded::{Contract, FunctionContract};

use super::compare::{ByteCheck, Probe, Seen};
use super::contract::requires_defined;
use super::memory::{CALLS, History, MemoryVersion};
use super::objects::locals_in;
use super::placement::Placement;
use super::value::{Kind, Value, kinds};
use super::{Behaviour, Depth, Encoder, State, Unmodelled, World, any_of};
use crate::solve::{Session, Unknown};
use crate::term::{Role, Term};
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

pub fn encode<'m>(
    subjects: [FunctionRef<'m>; 2],
    depth: Depth,
    has_undef_inputs: bool,
    session: Session<'_>,
) -> Result<Encoding<'m>, Refusal> {
    let (module, shapes) = (subjects[0].0, signature(subjects[0])?);
    let (layout, pointer) = (module.data_layout(), module.data_layout().pointer(0));
    let refusal = match () {
        () if shapes != signature(subjects[1])? => "a change of signature",
        () if layout != subjects[1].0.data_layout() => "a change of data layout",
        () if pointer.bits != pointer.index_bits || !matches!(pointer.bits, 8 | 16 | 32 | 64) => {
            "pointers of this layout"
        }
        () => "",
    };
    if !refusal.is_empty() {
        return Err(Unmodelled::from(refusal).into());
    }
    let mut world = World {
        modules: subjects.map(|(module, _)| module),
        width: pointer.bits,
        is_big_endian: layout.big_endian,
        null_is_valid: FunctionContract::of(module, function_of(subjects[0]).attributes.function).null_pointer_is_valid,
        poison_width: if subjects.iter().any(|(module, _)| has_narrow_lanes(module)) { 8 } else { 1 },
        has_undef_inputs,
        could_take_undef: false,
        globals: Vec::new(),
        locals: Vec::new(),
        published: Default::default(),
        history: History::new(),
        lazy_facts: Vec::new(),
        doubts: Vec::new(),
        source_commits: false,
    };
    world.declare_globals(subjects)?;
    let call_contract = contract_of(subjects[0]);
    let arguments = call_contract.params.iter().zip(&shapes).enumerate().map(|(index, (contract, shape))| {
        let lanes = shape.iter().enumerate().map(|(lane, &kind)| {
            let name = format!("argument {index} {lane}");
            if requires_defined(contract) {
                world.given_defined(kind, &name, &[], &[])
            } else {
                world.given(kind, &name, &[], &[])
            }
        });
        lanes.collect()
    });
    let arguments: Vec<Value> = arguments.collect();
    let (source, source_exit) = encode_side(&mut world, subjects, None, &arguments, depth, session)?;
    let (target, target_exit) = encode_side(&mut world, subjects, Some(&source), &arguments, depth, session)?;
    let (sides, exits, probe) = ([source, target], [source_exit, target_exit], world.probe(Role::Late));
    let mut breaches = compare_calls(&mut world, &sides, probe);
    breaches.extend(compare_exits(&mut world, &exits, probe));
    breaches.retain(|(condition, _)| !condition.is_never());
    let has_exposed = world.locals.iter().any(|local| local.is_exposed);
    world.doubt(
        Term::truth(has_exposed && sides.iter().any(|side| !side.calls.is_empty())),
        "what callees do with a local whose address was taken as an integer",
    );
    let is_repacked = world.is_big_endian && sides[0].odd_widths != sides[1].odd_widths;
    world.doubt(Term::truth(is_repacked), "where a big-endian target puts the spare bits of a byte");
    session.check_limits().map_err(Refusal::Unknown)?;
    let incidents =
        sides.iter().flat_map(|side| [&side.undefined, &side.bounds, &side.cuts, &side.gaps]).map(|list| any_of(list));
    let doubts = world.doubts.iter().map(|doubt| doubt.condition);
    let formulas: Vec<Term> = incidents.chain(doubts).chain(breaches.iter().map(|(condition, _)| *condition)).collect();
    let placement = world.place(&formulas);
    breaches.push((!placement.agrees, Mismatch::Address));
    Ok(Encoding { world, arguments, sides, exits, breaches, probe, placement })
}

fn encode_side<'m>(
    world: &mut World<'m>,
    subjects: [FunctionRef<'m>; 2],
    source: Option<&Behaviour>,
    arguments: &[Value],
    depth: Depth,
    session: Session<'_>,
) -> Result<(Behaviour, SideExit), Refusal> {
    let side = if source.is_some() { Side::Target } else { Side::Source };
    let subject @ (module, global) = subjects[side as usize];
    let (undefined, bounds, cuts, gaps, calls, values, unwindings, odd_widths) = Default::default();
    let mut encoder = Encoder {
        world,
        module,
        side,
        source,
        original: subjects[0],
        session,
        depth,
        failure: None,
        state: State { path: Term::truth(true), memory: MemoryVersion::INITIAL, calls: Term::zero(CALLS) },
        site: Site { global, inst: None },
        frames: Vec::new(),
        scopes: Vec::new(),
        marks_used: 0,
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
            sees_addresses: false,
            stopped: Term::truth(false),
        },
    };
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
    if let Some(failure) = encoder.failure {
        return Err(Refusal::Unknown(failure));
    }
    let mut exit =
        SideExit { returns: encoder.guard(), result, seen, unwinds: Term::truth(false), memory: encoder.state.memory };
    for &(condition, memory) in &encoder.behaviour.unwindings {
        exit.unwinds |= condition;
        exit.memory = encoder.world.history.choose(condition, memory, exit.memory);
    }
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
        if both.is_never() || Term::count() > crate::solve::MOST_TERMS {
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
    let is_flexible = Term::any(events(0).chain(events(1)).map(|(_, call)| call.guard.only_if(call.is_flexible)));
    let differ = Term::any(breaches.iter().map(|(condition, _)| *condition));
    world.doubt(is_flexible & differ, "moving, dropping or rewriting a call whose attributes may allow that");
    breaches
}

fn compare_exits(world: &mut World<'_>, [source, target]: &[SideExit; 2], probe: Probe) -> Vec<(Term, Mismatch)> {
    let both = source.returns & target.returns;
    let results = source.seen.iter().zip(&target.seen).enumerate();
    let mut breaches: Vec<_> =
        results.map(|(at, (&a, &b))| (both & !world.allows(both, a, b), Mismatch::Result(at))).collect();
    let checks =
        world.check_memory(both | source.unwinds & target.unwinds, [source.memory, target.memory], None, probe);
    breaches.extend(memory_breaches(checks, None));
    breaches.push((source.returns ^ target.returns | source.unwinds ^ target.unwinds, Mismatch::Ending));
    breaches
}
