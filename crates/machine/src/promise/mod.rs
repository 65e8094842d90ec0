//! The promises that IR makes through attributes and metadata.
//!
//! A promise about a value is checked where the value is passed, returned or loaded (`values`). A promise about
//! what a call does lasts until the call ends: it is a *scope* on one pointer argument (`scopes`), or a *region* over
//! all memory (`regions`). Those that the callee's text plainly keeps (`analysis::usage`) cost nothing at run time.

mod alias_scopes;
mod byte_set;
mod invariant;
mod regions;
mod scope_history;
mod scopes;
mod tbaa;
mod terms;
mod tracking;
mod values;

use llvet_ir::AttributeKind;
use llvet_semantics::{Rule, Stop};
pub(crate) use regions::{Region, RegionTerms};
pub(crate) use scope_history::{Histories, Shape};
pub(crate) use scopes::{ActiveScope, Departure, Restrictions};
pub(crate) use tbaa::StoredTypes;
pub(crate) use terms::{PointerTerms, Terms, ValueTerms};
pub(crate) use tracking::Tracking;
pub(crate) use values::Role;

use crate::machine::{Engine, Machine};
use crate::memory::{Access, Location, Mode, Slot, Style};
use crate::trace::{Point, Routine, Trace};
use crate::{Pointer, Remark};

/// The call that a promise binds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Promise {
    pub call: Point,
    pub callee: Routine,
    /// The argument that it is about, if any.
    pub param: Option<u32>,
}

impl<E: Engine> Machine<'_, E> {
    /// Judges an access that is otherwise allowed against the promises in force.
    #[inline]
    pub fn check_promises(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        if self.objects[slot].barred {
            self.tail_call_breach(access, slot)?;
        }
        self.check_scopes(access, slot)?;
        if self.thread.regions.is_empty() { Ok(()) } else { self.check_regions(access, slot) }
    }

    /// Judges freeing a block, which writes all of it.
    pub fn check_free(&mut self, pointer: Pointer, slot: Slot) -> Result<(), Stop> {
        let length = self.objects.extent(slot).size;
        let access = Access { pointer, length, align: 1, mode: Mode::Write, style: Style::Bulk };
        self.check_scopes_at_free(access, slot)?;
        if !self.thread.regions.is_empty() {
            self.check_regions_at_free(access, slot)?;
        }
        self.check_race_at_free(access, slot)
    }

    /// Judges an access against the metadata of the instruction that makes it.
    #[inline]
    pub fn check_annotations(&mut self, access: Access, location: Option<Location>) -> Result<(), Stop> {
        let Some(location) = location else { return Ok(()) };
        if self.options.checks.has(Rule::Tbaa) {
            self.check_tbaa(access, location.slot)?;
        }
        let Some(frame) = self.thread.frames.last().filter(|frame| !frame.is_host()) else { return Ok(()) };
        let Some(annotation) = self.facts_of(frame.routine).annotations.at(frame.position) else { return Ok(()) };
        if annotation.invariant {
            self.declare_invariant(location.slot, access.addresses(), false);
        }
        annotation.scopes.map_or(Ok(()), |site| self.check_alias_scopes(access, location.slot, site))
    }

    /// Points at the callee's header if that has the attribute, and at the call.
    pub fn promise_remarks(&self, promise: Promise, attribute: AttributeKind) -> Vec<Remark> {
        let callee = self.defined_or_declared(promise.callee).map(|function| &function.attributes);
        let set = callee.map(|list| promise.param.map_or(list.function, |param| list.param(param as usize)));
        let here = format!("`{}` is promised here", attribute.keyword());
        let mut remarks = if set.is_some_and(|set| self.module[set].has(attribute)) {
            let header = self.remark(Trace::at(Point::header(promise.callee)), here);
            vec![header, self.remark(Trace::at(promise.call), "for this call")]
        } else {
            vec![self.remark(Trace::at(promise.call), here)]
        };
        remarks.retain(|remark| !remark.stack.is_empty());
        remarks
    }

    /// "argument 2 of @f", or just "@f".
    fn describe_promise(&self, promise: Promise) -> String {
        let callee = self.routine_name(promise.callee);
        promise.param.map_or(callee.clone(), |param| format!("argument {} of {callee}", param + 1))
    }

    /// "write of 4 bytes at offset 0 of the 4-byte global @g".
    pub fn describe_access(&self, access: Access, slot: Slot) -> String {
        format!("{access} at {}", self.describe_place(slot, access.pointer))
    }
}
