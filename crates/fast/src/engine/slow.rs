//! What the fast engine does when the dispatch loop stops.
//!
//! Anything can be handed to the general path. The cases before that are the frequent ones, done with less ceremony.

use llvet_ir::{AttributeSet, Block, EntityRef, Function, Inst, InstKind};
use llvet_machine::engine::{Flow, TypedAccess};
use llvet_memory::{Departure, Key, ObjectKind, Parts, Pointer, Routine, Style};
use llvet_report::Hop;
use llvet_semantics::decoded::MemoryOperation;
use llvet_semantics::int::Word;
use llvet_semantics::{Rule, Stop};

use super::link::link;
use super::{FastMachine, running, translated, undefined, values};
use crate::bytecode::registers::{is_tainted, poison_origin};
use crate::bytecode::{Fallback, Indexed, Near, Op, OpSource, Reg, Speculated, commutes, width_of};
use crate::dispatch::{MADE_BY_TAIL_CALL, pass_tainted};

/// Deals with an operation that gave up.
#[inline(never)]
pub(super) fn take_over(machine: &mut FastMachine<'_>) -> Result<Flow, Stop> {
    let top = machine.thread.top_mut();
    let (pc, routine, code) = (top.pc, top.routine, &machine.engine.code);
    let (op, OpSource { position, next, fallback }) = (code.ops[pc as usize], code.sources[pc as usize]);
    (top.position, top.pc) = (position, next);
    if let Op::Return { from, count, .. } = op
        && return_with_cleanup(machine, from, count)
    {
        return Ok(Flow::Moved);
    }

    let (function, inst) = (machine.program.function(routine), machine.running_outline().order[position as usize]);
    if let InstKind::Ret { .. } = function[inst].kind {
        machine.engine.returned_from = Some(routine);
    }
    let is_done = match op {
        _ if fallback == Fallback::CheckResult => return check_result(machine, function, inst),
        Op::Edge { block } => return machine.jump(Block::new(block as usize)),
        Op::Unlinked { site } => {
            link_direct_call(machine, site, pc);
            true
        }
        Op::CallIndirect { callee, site } => link_indirect_call(machine, callee, site, pc),
        Op::TailCall { callee, site } => link_indirect_call(machine, callee, site, pc) || note_tail_call(machine, pc),
        Op::ThreadLocal { index, .. } => find_thread_local(machine, index, pc)?,
        _ => {
            let access = if let Op::LogAccess(_) = op { machine.engine.code.ops[pc as usize + 1] } else { op };
            match access.scalar_access().and_then(|(near, indexed)| pointer_of(machine, near, indexed)) {
                Some(pointer) => {
                    let base = access.scalar_access().map(|(near, _)| values::words(machine, near.base));
                    let is_done = access_scalar(machine, function, inst, pointer)?;
                    if let (Op::Load32(near) | Op::CodeWord(near), Some(base), true) =
                        (op, base, is_done && pc + 1 == next)
                    {
                        consider_code_word(machine, near, base, pc);
                    }
                    is_done
                }
                None => undefined::compute(machine, function, inst)
                    .map(|it| values::set(machine, inst.into(), it.into()))
                    .is_some(),
            }
        }
    };
    if is_done {
        return Ok(Flow::Moved);
    }
    let flow = values::execute(machine, function, inst)?;
    if pc + 1 == next {
        consider_speculated(machine, function, inst, pc);
    }
    Ok(flow)
}

/// Replaces the operation at `pc`, which is then tried again.
fn link_direct_call(machine: &mut FastMachine<'_>, site: u32, pc: u32) {
    let callee = machine.call_site_at(machine.thread.depth()).and_then(|site| machine.module.direct_callee(site.call));
    let address = machine.image.routine_pointer(callee.expect("the call is direct").into()).address;
    machine.engine.code.ops[pc as usize] = if link(machine, site, address) { Op::Call { site } } else { Op::General };
    machine.thread.top_mut().pc = pc;
}

/// Says whether the site has a new link, and so is to be tried again.
fn link_indirect_call(machine: &mut FastMachine<'_>, callee: Reg, site: u32, pc: u32) -> bool {
    let (address, tag) = values::words(machine, callee);
    let is_new = !is_tainted(tag) && !machine.engine.code.links.contains_key(&(site, address));
    let is_linked = is_new && link(machine, site, address);
    if is_linked {
        machine.thread.top_mut().pc = pc;
    }
    is_linked
}

/// Says whether the newest frame turns out to have been made by a guaranteed tail call, so that its own is tried again.
fn note_tail_call(machine: &mut FastMachine<'_>, pc: u32) -> bool {
    let is_news = machine.thread.top().result != MADE_BY_TAIL_CALL && machine.has_given_way(machine.thread.depth() - 1);
    if is_news {
        let top = machine.thread.top_mut();
        (top.result, top.pc) = (MADE_BY_TAIL_CALL, pc);
    }
    is_news
}

/// Says whether the running thread's variable has an address that passes its checks, and so is to be tried again.
fn find_thread_local(machine: &mut FastMachine<'_>, index: u32, pc: u32) -> Result<bool, Stop> {
    let value = machine.constant(machine.engine.code.thread_locals[index as usize].variable)?;
    let (pointer, Parts { objects, thread, .. }) = (Pointer::of(value.scalar()), machine.memory.parts());
    let site = &mut machine.engine.code.thread_locals[index as usize];
    let passes = value.scalar().origin().is_none()
        && site.checks.iter().all(|it| it.passes(objects, pointer.address, pointer.key()));
    if passes {
        site.known = Some((thread, (pointer.address, pointer.key().0)));
        machine.thread.top_mut().pc = pc;
    }
    Ok(passes)
}

/// A load or a call has its result, which an operation could not show to keep what is promised of it.
fn check_result<'m>(machine: &mut FastMachine<'m>, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
    let mut value = values::get(machine, inst.into())?;
    match machine.call_site_at(machine.thread.depth()) {
        Some(site) => {
            let named =
                machine.module.direct_callee(site.call).filter(|&global| machine.module.function(global).is_some());
            let callee = named.map(Routine::from).or(machine.engine.returned_from).unwrap_or(Routine::RUNTIME);
            machine.hold_result(site, callee, &mut value)?;
        }
        None => machine.hold_to_metadata(inst, function[inst].ty, &mut value)?,
    }
    values::set(machine, inst.into(), value);
    Ok(Flow::Next)
}

/// A return that has promises to end, or poison or undef to pass on. Says whether it could do without the general path.
#[inline]
fn return_with_cleanup(machine: &mut FastMachine<'_>, from: Reg, count: u16) -> bool {
    let frame = *machine.thread.top();
    if frame.leaves_slowly {
        return false;
    }
    let start = frame.window.start as usize + usize::from(from);
    let results = start..start + 2 * usize::from(count);
    if machine.thread.registers[results.clone()].as_chunks().0.iter().any(|&[_, tag]| is_tainted(tag)) {
        let is_free = passes_result_as_it_is(machine);
        let hop = |origin| machine.origins.after(origin, frame.point(), Hop::Returned);
        if !is_free || pass_tainted(&mut machine.thread.registers[results.clone()], 0, hop).is_none() {
            return false;
        }
    }
    machine.pop_frame(Departure::Return);
    machine.engine.returned_from = Some(frame.routine);
    let to = machine.thread.top().window.start as usize + usize::from(frame.result);
    // The result is seldom more than one register, which is too little for a call of `memmove`.
    (to..).zip(results).for_each(|(to, from)| machine.thread.registers[to] = machine.thread.registers[from]);
    true
}

/// Whether poison or undef that the newest frame returns needs nothing but the hop of the return.
fn passes_result_as_it_is(machine: &FastMachine<'_>) -> bool {
    let [.., caller, callee] = &machine.thread.frames[..] else { return false };
    let (Some(site), Some((function, ret))) =
        (machine.program.call_site_at(caller.point()), machine.program.instruction_at(callee.point()))
    else {
        return false;
    };
    let promises_nothing = |set: AttributeSet| machine.program.param_contract(set).value.is_empty();
    promises_nothing(function.attributes.result)
        && promises_nothing(site.call.attributes.result)
        && machine.program.outline(caller.routine).annotations.result(site.inst).is_none()
        && !function[ret].kind.operands().into_iter().any(|result| running(machine).homes.hides_a_hop(result))
        && !translated(machine, caller.routine).homes.hides_a_hop(site.inst.into())
        && !machine.program.call_has(Some(site), callee.routine, |it| it.nocreateundeforpoison)
}

/// The pointer of an access, if the `getelementptr` that is folded into it plainly gives no poison.
fn pointer_of(machine: &mut FastMachine<'_>, near: Near, indexed: Option<Indexed>) -> Option<Pointer> {
    let (address, tag) = Some(values::words(machine, near.base)).filter(|&(_, tag)| !is_tainted(tag))?;
    let mut offset = i64::from(near.offset);
    if let Some(indexed) = indexed {
        let (index, _) = Some(values::words(machine, indexed.index)).filter(|&(_, tag)| !is_tainted(tag))?;
        let index = i32::try_from(Word::new(indexed.index_width.into()).signed(index)).ok();
        offset += i64::from(index.filter(|&index| index >= 0 || indexed.may_step_back)?) * i64::from(indexed.stride);
    }
    let base = Pointer { address, provenance: Key(tag).provenance() };
    let pointer = base.offset(offset as u64);
    let mut stays_inside = || {
        let object = machine.memory.object_of(base).map(|slot| &machine.memory.objects()[slot]);
        object.is_some_and(|object| object.holds(base.address, 0) && object.holds(pointer.address, 0))
    };
    (offset == 0 || stays_inside()).then_some(pointer)
}

/// A load or store whose object needs the full check, or whose bytes are not plain. Says whether it was one of a scalar.
fn access_scalar<'m>(
    machine: &mut FastMachine<'m>,
    function: &'m Function,
    inst: Inst,
    pointer: Pointer,
) -> Result<bool, Stop> {
    let module = machine.module;
    let operation = MemoryOperation::of(module, function, inst)
        .filter(|it| width_of(module, it.ty).is_some() && it.atomic.is_none());
    let Some(MemoryOperation { ty, align, volatile, .. }) = operation else { return Ok(false) };
    let style = if volatile { Style::Volatile } else { Style::Plain };
    let access = TypedAccess { pointer, ty, align: align.bytes(), style };
    if let InstKind::Store { value, .. } = function[inst].kind {
        let value = machine.operand(value)?;
        machine.store(access, value)?;
    } else {
        let mut value = match undefined::load(machine, access) {
            Some(scalar) => scalar.into(),
            None => machine.load(access)?,
        };
        machine.hold_to_metadata(inst, ty, &mut value)?;
        values::set(machine, inst.into(), value);
    }
    Ok(true)
}

/// Remembers what the load at `pc` has just given, if that was from code. Only a sanitizer's may be, and code never changes.
fn consider_code_word(machine: &mut FastMachine<'_>, near: Near, base: (u64, u64), pc: u32) {
    let objects = machine.memory.objects();
    if objects.slot_of(Key(base.1)).is_some_and(|slot| objects[slot].kind == ObjectKind::Code)
        && let (word, 0) = values::words(machine, near.value)
    {
        machine.engine.code.ops[pc as usize] = Op::CodeWord(near);
        machine.engine.code.code_words.insert((pc, base), word);
    }
}

/// Replaces the operation at `pc`, whose instruction the general path has just run, if it keeps making poison.
fn consider_speculated(machine: &mut FastMachine<'_>, function: &Function, inst: Inst, pc: u32) {
    const RULES: [Rule; 5] = [Rule::Nsw, Rule::Nuw, Rule::Exact, Rule::Disjoint, Rule::ShiftAmount];
    let InstKind::Binary { op, lhs, .. } = function[inst].kind else { return };
    let Some((operands, is_immediate)) = machine.engine.code.ops[pc as usize].fallible() else { return };
    if let Some(origin) = poison_origin(values::words(machine, operands.to).1)
        && let Some(note) = machine.origins.note_at(origin, machine.point())
        && !running(machine).homes.hides_a_hop(inst.into())
        && RULES.iter().all(|&rule| machine.options.checks.has(rule))
        && machine.options.suppressor.is_none()
    {
        let is_swapped = lhs.as_constant().is_some() && commutes(op);
        let code = &mut machine.engine.code;
        code.ops[pc as usize] = Op::Speculated { index: code.speculated.len() as u32 };
        code.speculated.push(Speculated { op, operands, is_immediate, is_swapped, origin, note });
    }
}
