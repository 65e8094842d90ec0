//! Works out, once for each call site and callee, what the call must check and keep track of.

use std::rc::Rc;

use llvet_ir::Flags;
use llvet_machine::engine::{CallSite, Callee, Operand};
use llvet_memory::Routine;
use llvet_semantics::Rule;

use super::promises::LinkedPromises;
use super::{FastMachine, running, translation};
use crate::bytecode::{Check, Link, LinkedSite, Reg};
use crate::translate::Translation;

/// Links a site of the newest frame to the function at `address`, and says whether a plain call can reach that.
pub(super) fn link(machine: &mut FastMachine<'_>, index: u32, address: u64) -> bool {
    let link = new_link(machine, index, address);
    machine.engine.code.links.insert((index, address), link);
    link.map(|link| machine.engine.code.sites[index as usize].link = link).is_some()
}

/// Whether a call only moves its arguments to the callee's registers, and the result back.
fn is_plain<'m>(machine: &FastMachine<'m>, site: CallSite<'m>, routine: Routine) -> bool {
    let (program, callee) = (&machine.program, machine.program.function(routine));
    site.call.ty == callee.ty
        && !callee.variadic
        && !site.replaces_caller()
        && !program.passes_argument_memory(site, routine)
        && !program.function_contract(site.call.attributes.function).noreturn
        && !site.function[site.inst].flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ)
        && program.convention_mismatch(site, callee).is_none()
        && machine.running_outline().annotations.allows_callee(site.inst, routine.global())
}

fn new_link(machine: &mut FastMachine<'_>, index: u32, address: u64) -> Option<Link> {
    let site = machine.call_site_at(machine.thread.depth())?;
    let routine = machine.image.routine_at(address)?;
    if !matches!(machine.program.callee(routine), Callee::Defined) || !is_plain(machine, site, routine) {
        return None;
    }
    let promises = Some(machine.call_promises(Some(site), routine)).filter(|promises| promises.returned.is_none())?;
    let translation = translation(machine, routine);
    // The caller writes the arguments, so it must be able to name them.
    let LinkedSite { caller_size, arg_count, .. } = machine.engine.code.sites[index as usize];
    Reg::try_from(caller_size + 2 * u32::from(arg_count)).ok().and(Reg::try_from(translation.size).ok())?;

    let ArgumentChecks { checks, defined } = argument_checks(machine, site, routine, &translation)?;
    let (first_check, check_count) = (machine.engine.code.checks.len() as u32, checks.len().try_into().ok()?);
    machine.engine.code.checks.extend(checks);
    // A result gets a key of its own if `captures` treats it apart.
    let leaves_slowly = promises.arguments.iter().any(|(_, promises)| promises.returned != promises.kept);
    let promises = LinkedPromises::new(promises, &translation).map(|promises| {
        machine.engine.promises.push(Rc::new(promises));
        machine.engine.promises.len() as u32 - 1
    });
    let is_norecurse = machine.program.header_contract(routine).norecurse;
    Some(Link {
        address,
        routine,
        entry: translation.entry,
        size: translation.size,
        first_check,
        check_count,
        defined,
        is_tail: site.is_tail() && machine.options.checks.has(Rule::TailCall),
        must_be_inactive: is_norecurse && !machine.engine.proofs.is_leaf(&machine.program, routine),
        leaves_slowly,
        promises,
    })
}

struct ArgumentChecks {
    checks: Vec<Check>,
    /// As in [`Link::defined`].
    defined: u16,
}

/// `None` if an argument needs more than a [`Check`].
fn argument_checks<'m>(
    machine: &mut FastMachine<'m>,
    site: CallSite<'m>,
    routine: Routine,
    callee: &Translation,
) -> Option<ArgumentChecks> {
    let (module, program) = (machine.module, &machine.program);
    let lists = program.attribute_lists(Some(site), routine);
    // The machine must note a poison or undef argument that excuses the callee from `nocreateundeforpoison`.
    let defined = if program.call_has(Some(site), routine, |it| it.nocreateundeforpoison) { u16::MAX } else { 0 };
    let (mut all, mut first) = (ArgumentChecks { checks: Vec::new(), defined }, 0);
    for (index, param) in program.function(routine).params.iter().enumerate() {
        let registers = first..first + machine.engine.packer.count(module, param.ty, machine.options.vscale);
        let hides_a_hop = running(machine).homes.hides_a_hop(site.call.args[index])
            || callee.homes.hides_a_hop(Operand::Param(index as u32));
        for contract in lists.map(|list| program.param_contract(list.param(index))) {
            if contract.byval.is_some() {
                return None;
            }
            let needs_check = !contract.value.allows_any_defined_value();
            if needs_check || hides_a_hop || contract.value.requires_defined() {
                registers.clone().take_while(|&register| register < u16::BITS).for_each(|it| all.defined |= 1 << it);
            }
            if needs_check {
                let check = Check::new(module, param.ty, &contract.value)?.of_register(2 * first as Reg);
                all.checks.extend((!all.checks.contains(&check)).then_some(check));
            }
        }
        first = registers.end;
    }
    Some(all)
}
