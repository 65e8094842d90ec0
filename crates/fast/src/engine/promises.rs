//! Puts a call that the dispatch loop has made under its promises, in the order that the general path does.

use std::rc::Rc;

use llvet_machine::engine::CallPromises;
use llvet_memory::{Effects, Key, Pointer, Promise, Routine, ScopedAccess, Watched, WatchedBytes};
use llvet_semantics::{Extent, Stop};
use smallvec::SmallVec;

use super::FastMachine;
use super::arguments;
use crate::backend::ObjectTable;
use crate::bytecode::registers::is_tainted;
use crate::bytecode::{ByValue, LinkedSite, PromisedArgument, Reg, VariadicCall};
use crate::proofs::{BarePointer, Watchlist};

/// No object lies below this, and an `inbounds` step from there reaches none.
const NULL_PAGE: u64 = 4096;

/// What a linked call must track, and what it passes in memory.
#[derive(Debug)]
pub(super) struct LinkedPromises {
    promises: Rc<CallPromises>,
    /// The index and the register of each argument that gets a new key, in order.
    arguments: Vec<(u32, Reg)>,
    copies: Vec<ByValue>,
    variadic: Option<VariadicCall>,
}

impl LinkedPromises {
    /// `None` if there is nothing to do. `registers` has the first of each argument.
    pub fn new(
        promises: Rc<CallPromises>,
        registers: &[Reg],
        copies: Vec<ByValue>,
        variadic: Option<VariadicCall>,
    ) -> Option<Self> {
        let mut indices: Vec<_> = promises.arguments.iter().map(|&(index, _)| index).collect();
        indices.extend(&promises.unrestricted);
        indices.sort_unstable();
        indices.dedup();
        let arguments: Vec<_> = indices.into_iter().map(|index| (index, registers[index as usize])).collect();
        let is_idle =
            arguments.is_empty() && promises.effects == Effects::ANY && copies.is_empty() && variadic.is_none();
        (!is_idle).then_some(Self { promises, arguments, copies, variadic })
    }

    /// As in [`Link::only_copy`](crate::bytecode::Link::only_copy).
    pub fn only_copy(&self) -> Option<ByValue> {
        let has_no_more = self.arguments.is_empty() && self.promises.effects == Effects::ANY && self.variadic.is_none();
        self.copies.first().copied().filter(|_| has_no_more && self.copies.len() == 1)
    }

    /// Makes the entry for [`Link::only_variadic`](crate::bytecode::Link::only_variadic).
    pub fn list_variadic(&self, calls: &mut Vec<VariadicCall>) -> Option<u32> {
        let has_no_more = self.arguments.is_empty() && self.promises.effects == Effects::ANY && self.copies.is_empty();
        calls.push(self.variadic.clone().filter(|_| has_no_more)?);
        Some(calls.len() as u32 - 1)
    }

    /// Makes the entry for [`Link::only_scopes`](crate::bytecode::Link::only_scopes) of the running call.
    pub fn list_scopes(&self, machine: &mut FastMachine<'_>, callee: Routine, registers: &[Reg]) -> Option<u32> {
        let CallPromises { effects, arguments, unrestricted, .. } = &*self.promises;
        if *effects != Effects::ANY || !unrestricted.is_empty() || !self.copies.is_empty() || self.variadic.is_some() {
            return None;
        }
        let call = machine.point();
        let list = arguments.iter().map(|&(index, ref promises)| {
            let rivals = machine.engine.proofs.rival_arguments(&machine.program, callee, index, promises);
            PromisedArgument {
                register: registers[index as usize],
                promises: promises.clone(),
                promise: Promise { call, callee, argument: Some(index) },
                rivals: rivals.map(|rivals| rivals.into_iter().map(|rival| registers[rival as usize]).collect()),
            }
        });
        let (list, lists) = (list.collect(), &mut machine.engine.code.promised_arguments);
        lists.push(list);
        Some(lists.len() as u32 - 1)
    }
}

/// The site with this index has just made the newest frame.
pub(super) fn open(machine: &mut FastMachine<'_>, index: u32) -> Result<(), Stop> {
    let (code, callee) = (&machine.engine.code, machine.thread.top().routine);
    let LinkedSite { scoped, link: latest, .. } = &code.sites[index as usize];
    let other = || code.links[&(index, machine.image.routine_pointer(callee).address)].as_ref();
    let link = if latest.routine == callee { latest } else { other().expect("the call was made by a link") };
    let (is_tail, scoped, promises) = (link.is_tail, *scoped, link.promises);
    let linked = promises.map(|index| machine.engine.promises[index as usize].clone());
    let call = machine.thread.frames[machine.thread.depth() as usize - 1].point();
    for &argument in linked.as_ref().map_or(&[][..], |linked| &linked.copies) {
        arguments::copy(machine, argument, call)?;
    }
    if is_tail {
        machine.begin_tail_call();
    }
    if let Some(scoped) = scoped {
        open_alias_scopes(machine, scoped);
    }
    let Some(linked) = linked else { return Ok(()) };
    let promise = Promise { call, callee, argument: None };
    machine.open_region(&linked.promises, promise);
    for &(index, register) in &linked.arguments {
        let at = machine.thread.top().window.start as usize + usize::from(register);
        let (address, tag) = (machine.thread.registers[at], machine.thread.registers[at + 1]);
        if tag != 0 && !is_tainted(tag) {
            let argument = Pointer { address, provenance: Key(tag).provenance() };
            machine.thread.registers[at + 1] = machine.open_argument(&linked.promises, promise, index, argument)?.0;
        }
    }
    linked.variadic.as_ref().map_or(Ok(()), |variadic| arguments::lay_out(machine, variadic, call))
}

/// Puts the newest frame under the alias scopes of its call, which has this entry of `Code::scoped_sites`.
#[inline]
pub(super) fn open_alias_scopes(machine: &mut FastMachine<'_>, index: u32) {
    let depth = machine.thread.depth() - 1;
    let (caller, code) = (&machine.thread.frames[depth as usize], &machine.engine.code);
    let (site, point) = (&code.scoped_sites[index as usize], caller.point());
    let frame = &machine.thread.registers[caller.window.start as usize..];
    let watched = site.watched.as_ref().map_or(Watched::All, |(list, pointers)| {
        bytes_of(machine.memory.parts().objects, list, pointers.iter().map(|&pointer| code.read(frame, pointer)))
    });
    if matches!(&watched, Watched::Only(watches) if watches.is_empty()) {
        return;
    }
    let class = site.class;
    let log = machine.alias_log_at(depth);
    machine.open_scoped_call(Some((ScopedAccess { log, point, class }, watched)));
}

/// What the call that the general path is about to make must watch.
pub(super) fn watched_by_running_call(machine: &mut FastMachine<'_>) -> Result<Watched, Stop> {
    let Some(list) = machine.engine.proofs.watchlist(machine.point()).cloned() else { return Ok(Watched::All) };
    let mut registers = SmallVec::<[_; 4]>::new();
    for &pointer in &list.pointers {
        let value = machine.operand(pointer)?;
        registers.push((value.scalar().bits.low_u64(), machine.engine.packer.tag(value.scalar(), 0)));
    }
    Ok(bytes_of(machine.memory.parts().objects, &list, registers.into_iter()))
}

/// The bytes that a watchlist names. Its pointers come as the bits and the tag of a register.
#[inline(always)]
fn bytes_of(objects: &mut ObjectTable, list: &Watchlist, pointers: impl Iterator<Item = (u64, u64)>) -> Watched {
    let mut watches = SmallVec::new();
    for ((address, tag), interest) in pointers.zip(&list.interests) {
        let [start, end] =
            interest.offsets.map_or([0, 0], Into::into).map(|offset| address.wrapping_add_signed(offset));
        let slot = match (tag, list.bare) {
            (0, BarePointer::Ignored) => continue,
            (0, BarePointer::StaysInObject) if start < NULL_PAGE && end < NULL_PAGE => continue,
            (0, BarePointer::StaysInObject) => objects.exposed_at(start).filter(|&slot| objects[slot].holds(end, 0)),
            (0, BarePointer::GoesAnywhere) => None,
            // A run that goes on past UB may use what is left of such a pointer.
            _ if is_tainted(tag) => None,
            _ if objects.slot_of(Key(tag)).is_none() => continue,
            _ => Some(Key(tag).slot()),
        };
        let Some(slot) = slot else { return Watched::All };
        let Extent { base, size } = objects[slot].extent;
        let addresses = if start < end { start..end } else { base..base + size };
        let watch = WatchedBytes { object: objects.birth_key(slot), addresses, hears_reads: interest.hears_reads };
        if objects[slot].is_shared() && !watches.contains(&watch) {
            watches.push(watch);
        }
    }
    Watched::Only(watches)
}
