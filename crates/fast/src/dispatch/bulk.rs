//! Copies and fills. Each gives `None` where the general path must take over.

use llvet_machine::engine::LONG_OPERATION;
use llvet_memory::{Key, Mode, ScopedTouch, Slot};

use super::{AccessSite, Core};
use crate::backend::Request;
use crate::bytecode::registers::{Registers, get, is_tainted, plain};
use crate::bytecode::{Bulk, LoggedBulk, Reg};

/// An access of a copy or a fill that has been allowed.
#[derive(Clone, Copy)]
struct Allowed {
    request: Request,
    /// It has none if it is of no bytes.
    object: Option<Slot>,
}

#[inline(always)]
fn request_of(frame: &Registers, bulk: Bulk, pointer: Reg) -> Option<Request> {
    let least = u64::from(bulk.least);
    let register = bulk.length;
    let length = match register {
        Some(register) => plain(frame, register.get() - 1).filter(|&length| length >= least)?,
        None => least,
    };
    let (address, tag) = get(frame, pointer);
    (length < LONG_OPERATION).then(|| Request::new(Key(tag), address, length))
}

impl Core<'_> {
    /// A pointer to no bytes need only keep its attributes.
    #[inline(always)]
    fn allow(&mut self, site: AccessSite, request: Request, misalignment: u8, mode: Mode) -> Option<Allowed> {
        match request.length {
            _ if request.address & u64::from(misalignment) != 0 => None,
            0 => (request.address != 0 && !is_tainted(request.key.0)).then_some(Allowed { request, object: None }),
            _ => Some(Allowed { request, object: Some(self.open_object(site, request, mode)?) }),
        }
    }

    /// The write and the read of a copy.
    #[inline(always)]
    fn allow_copy(&mut self, site: AccessSite, frame: &Registers, bulk: Bulk) -> Option<(Allowed, Allowed)> {
        let to = request_of(frame, bulk, bulk.to)?;
        let (address, tag) = get(frame, bulk.from);
        let from = Request::new(Key(tag), address, to.length);
        // If an overlapping copy is tried again, a record of its write must not come before that of its read.
        let may_overlap =
            || (bulk.may_overlap || to.address == from.address) && to.has_capability(self.objects, Mode::Write);
        if to.address.abs_diff(from.address) < to.length && !may_overlap() {
            return None;
        }
        let from = self.allow(site, from, bulk.aligns[1], Mode::Read)?;
        Some((self.allow(site, to, bulk.aligns[0], Mode::Write)?, from))
    }

    #[inline(always)]
    fn finish_copy(&mut self, to: Request, from: Request) -> Option<()> {
        if to.length == 0 { Some(()) } else { self.planes.copy(to.address, from.address, to.length) }
    }

    #[inline(always)]
    fn finish_fill(&mut self, to: Request, byte: u64) {
        if to.length > 0 {
            self.planes.fill(to.address, to.length, byte as u8);
        }
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, frame: &Registers, bulk: &Bulk) -> Option<()> {
        let (to, from) = self.allow_copy(AccessSite::of(bulk), frame, *bulk)?;
        self.finish_copy(to.request, from.request)
    }

    #[inline(never)]
    pub(super) fn fill(&mut self, frame: &Registers, bulk: &Bulk) -> Option<()> {
        let byte = plain(frame, bulk.from)?;
        let to = self.allow(AccessSite::of(bulk), request_of(frame, *bulk, bulk.to)?, bulk.aligns[0], Mode::Write)?;
        self.finish_fill(to.request, byte);
        Some(())
    }

    #[inline(never)]
    pub(super) fn read_for_call(&mut self, (address, tag): (u64, u64), length: u32) -> Option<()> {
        self.open_object(AccessSite::Unknown, Request::new(Key(tag), address, length.into()), Mode::Read).map(drop)
    }

    /// `llvm.va_end` undefines the first word of its list.
    #[inline(never)]
    pub(super) fn end_list(&mut self, (address, tag): (u64, u64)) -> Option<()> {
        self.open_object(AccessSite::Unknown, Request::new(Key(tag), address, 8), Mode::Write)
            .map(|_| self.planes.forget(address, 8))
    }

    #[inline(never)]
    pub(super) fn logged_bulk(&mut self, frame: &Registers, logged: &LoggedBulk) -> Option<()> {
        let LoggedBulk { bulk, is_copy, class, position } = *logged;
        let log = |core: &mut Self, Allowed { request, object }, mode| match object {
            Some(slot) => {
                let object = core.objects.birth_key(slot);
                core.log(&ScopedTouch { position, class, mode, object, addresses: request.addresses() })
            }
            None => Some(()),
        };
        if is_copy {
            let (to, from) = self.allow_copy(AccessSite::Position(position), frame, bulk)?;
            log(self, from, Mode::Read)?;
            log(self, to, Mode::Write)?;
            return self.finish_copy(to.request, from.request);
        }
        let byte = plain(frame, bulk.from)?;
        let to =
            self.allow(AccessSite::Position(position), request_of(frame, bulk, bulk.to)?, bulk.aligns[0], Mode::Write)?;
        log(self, to, Mode::Write)?;
        self.finish_fill(to.request, byte);
        Some(())
    }
}
