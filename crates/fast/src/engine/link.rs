//! Works out, once for each call site and callee, what the call must check and keep track of.

use std::rc::Rc;

use llvet_ir::Flags;
use llvet_machine::engine::{CallSite, Callee, Operand};
use llvet_memory::Routine;
use llvet_semantics::Rule;

use super::promises::LinkedPromises;
use super::{FastMachine, running, translation};
use crate::bytecode::{ByValue, Check, Link, LinkedSite, Reg, VariadicCall};
use crate::translate::Translation;

/// Links a site of the newest frame to the function at `address`, and says whether a plain call can reach that.
pub(super) fn link(machine: &mut FastMachine<'_>, index: u32, address: u64) -> bool {
    let link = new_link(machine, index, address);
    machine.engine.code.links.insert((index, address), link);
    machine.engine.code.linked_addresses.entry(index).or_default().push(address);
    link.map(|link| machine.engine.code.sites[index as usize].link = link).is_some()
}

/// Whether a call only moves its arguments to the callee's registers, and the result back.
fn is_plain<'m>(machine: &FastMachine<'m>, site: CallSite<'m>, routine: Routine) -> bool {
    let (program, callee) = (&machine.program, machine.program.function(routine));
    site.call.ty == callee.ty
        && !program.may_cross(site, callee)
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
    let LinkedSite { caller_size, arg_count, scoped, .. } = machine.engine.code.sites[index as usize];
    Reg::try_from(caller_size + 2 * u32::from(arg_count)).ok().and(Reg::try_from(translation.size).ok())?;

    let registers = argument_registers(machine, site);
    let ArgumentChecks { checks, defined } = argument_checks(machine, site, routine, &translation, &registers)?;
    let copies = copies(machine, site, routine, &registers)?;
    let callee = machine.program.function(routine);
    let variadic = if callee.variadic {
        Some(VariadicCall { plan: machine.plan_variadic(site, routine)?, first: registers[callee.params.len()] })
    } else {
        None
    };
    let (first_check, check_count) = (machine.engine.code.checks.len() as u32, checks.len().try_into().ok()?);
    machine.engine.code.checks.extend(checks);
    // A result gets a key of its own if `captures` treats it apart.
    let leaves_slowly = promises.arguments.iter().any(|(_, promises)| promises.returned != promises.kept);
    let promises = LinkedPromises::new(promises, &registers, copies, variadic);
    let is_norecurse = machine.program.header_contract(routine).norecurse;
    let must_be_inactive = is_norecurse && !machine.engine.proofs.is_leaf(&machine.program, routine);
    // Promises are opened in the name of the frame below, and a guaranteed tail call has none.
    if site.replaces_caller() && (promises.is_some() || scoped.is_some() || must_be_inactive) {
        return None;
    }
    let only_copy = promises.as_ref().and_then(LinkedPromises::only_copy);
    let only_variadic = promises.as_ref().and_then(|it| it.list_variadic(&mut machine.engine.code.variadic_calls));
    let only_scopes = promises.as_ref().and_then(|promises| promises.list_scopes(machine, routine, &registers));
    let promises = promises.map(|promises| {
        machine.engine.promises.push(Rc::new(promises));
        machine.engine.promises.len() as u32 - 1
    });
    Some(Link {
        address,
        routine,
        entry: translation.entry,
        size: translation.size,
        first_check,
        check_count,
        defined,
        is_tail: site.is_tail() && !site.replaces_caller() && machine.options.checks.has(Rule::TailCall),
        spares_variadic: machine.spared_by_tail(machine.thread.depth()).is_some(),
        must_be_inactive,
        leaves_slowly,
        promises,
        only_copy,
        only_variadic,
        only_scopes,
        is_simple: promises.is_none() && scoped.is_none() && !must_be_inactive,
    })
}

/// The first register of each argument in the callee's frame, and then the one that follows them.
fn argument_registers<'m>(machine: &mut FastMachine<'m>, site: CallSite<'m>) -> Vec<Reg> {
    let (module, mut registers) = (machine.module, vec![0]);
    for index in 0..site.call.args.len() {
        let count = machine.engine.packer.count(module, site.arg_type(module, index), machine.options.vscale);
        registers.push(registers[index] + 2 * count as Reg);
    }
    registers
}

/// The `byval` arguments. `None` if the call does not say of one that it is.
fn copies<'m>(
    machine: &FastMachine<'m>,
    site: CallSite<'m>,
    routine: Routine,
    registers: &[Reg],
) -> Option<Vec<ByValue>> {
    let (lists, mut copies) = (machine.program.attribute_lists(Some(site), routine), Vec::new());
    for (index, &register) in registers[..site.call.args.len()].iter().enumerate() {
        let contracts = lists.map(|list| machine.program.param_contract(list.param(index)));
        if contracts.iter().any(|contract| contract.byval.is_some()) {
            let byval = contracts[0].byval?;
            let align = contracts.iter().filter_map(|contract| contract.value.align).max().unwrap_or(byval.type_align);
            copies.push(ByValue { register, size: byval.size as u32, align: align.bytes().try_into().ok()? });
        }
    }
    Some(copies)
}

struct ArgumentChecks {
    checks: Vec<Check>,
    /// As in [`Link::defined`].
    defined: u16,
}

/// `None` if an argument needs more than a [`Check`].
fn argument_checks<'m>(
    machine: &FastMachine<'m>,
    site: CallSite<'m>,
    routine: Routine,
    callee: &Translation,
    registers: &[Reg],
) -> Option<ArgumentChecks> {
    let (module, program) = (machine.module, &machine.program);
    let lists = program.attribute_lists(Some(site), routine);
    // The machine must note a poison or undef argument that excuses the callee from `nocreateundeforpoison`.
    let defined = if program.call_has(Some(site), routine, |it| it.nocreateundeforpoison) { u16::MAX } else { 0 };
    let (mut all, named) = (ArgumentChecks { checks: Vec::new(), defined }, program.function(routine).params.len());
    for (index, &arg) in site.call.args.iter().enumerate() {
        // A variadic argument has the hop of a store too.
        let hides_a_hop = index >= named
            || running(machine).homes.hides_a_hop(arg)
            || callee.homes.hides_a_hop(Operand::Param(index as u32));
        for contract in lists.map(|list| &program.param_contract(list.param(index)).value) {
            let needs_check = !contract.allows_any_defined_value();
            if needs_check || hides_a_hop || contract.requires_defined() {
                let own = registers[index] / 2..registers[index + 1] / 2;
                own.take_while(|&it| u32::from(it) < u16::BITS).for_each(|it| all.defined |= 1 << it);
            }
            if needs_check {
                let check = Check::new(module, site.arg_type(module, index), contract)?.of_register(registers[index]);
                all.checks.extend((!all.checks.contains(&check)).then_some(check));
            }
        }
    }
    Some(all)
}
