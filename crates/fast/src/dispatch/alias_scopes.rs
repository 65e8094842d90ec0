//! The operations that keep a frame's log of alias scopes.
//!
//! An access is logged only once nothing else is wrong with it, as in the full check. It may then still be handed to the
//! general path, and logged again. That changes nothing, since no scope is declared between the two.

use llvet_memory::{AliasLog, AliasLogId, Key, Mode, ScopedTouch};

use super::access::Addressing;
use super::{AccessSite, Core};
use crate::backend::{Request, TrailLog, admit_at_once};
use crate::bytecode::registers::{Registers, is_tainted};
use crate::bytecode::{LogAccess, Near, Op, Rival};

impl Core<'_> {
    /// The newest frame's.
    #[inline(always)]
    fn alias_log(&mut self) -> Option<&mut TrailLog> {
        if self.frames.last()?.alias_log == AliasLogId::NONE {
            self.start_alias_log();
        }
        self.alias_logs.get(self.frames.last()?.alias_log)
    }

    #[inline(never)]
    fn start_alias_log(&mut self) {
        let depth = self.depth();
        if let Some(top) = self.frames.last_mut() {
            top.alias_log = self.alias_logs.start(depth, &self.program.outline(top.routine).annotations.classes);
        }
    }

    #[inline(always)]
    pub(crate) fn declare_scope(&mut self, scope: u32) {
        if let Some(log) = self.alias_log() {
            log.declare(scope);
        }
    }

    /// Logs the access that follows, which is `next`. Says whether it has made the access too.
    #[inline(always)]
    pub(super) fn log_access(&mut self, frame: &mut Registers, access: &LogAccess, next: &Op) -> Option<bool> {
        match *next {
            _ if access.lanes != 0 => self.log_lanes(frame, access, next).map(|()| false),
            Op::Load8(ref near) => self.logged_load::<1, false>(frame, access, near),
            Op::Load16(ref near) => self.logged_load::<2, false>(frame, access, near),
            Op::Load32(ref near) => self.logged_load::<4, false>(frame, access, near),
            Op::Load64(ref near) => self.logged_load::<8, true>(frame, access, near),
            Op::LoadPointer(ref near) => self.logged_load::<8, false>(frame, access, near),
            Op::Store8(ref near) => self.logged_store::<1>(frame, access, near),
            Op::Store16(ref near) => self.logged_store::<2>(frame, access, near),
            Op::Store32(ref near) => self.logged_store::<4>(frame, access, near),
            Op::Store64(ref near) => self.logged_store::<8>(frame, access, near),
            _ => None,
        }
    }

    /// The usual case calls nothing, so that it has few of the processor's registers to save.
    #[inline(never)]
    fn logged_load<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        access: &LogAccess,
        near: &Near,
    ) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        if self.avoids_rivals(frame, access, request) {
            return self.load::<N, EXPOSES>(frame, near).map(|()| true);
        }
        if self.log_usual(access, request, Mode::Read) {
            return self.finish_load::<N, EXPOSES>(frame, *near, request.address).map(|()| true);
        }
        self.logged_load_slowly::<N, EXPOSES>(frame, access, near)
    }

    #[inline(never)]
    fn logged_load_slowly<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        access: &LogAccess,
        near: &Near,
    ) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        self.admit_and_log(access, request, Mode::Read)?;
        self.finish_load::<N, EXPOSES>(frame, *near, request.address).map(|()| true)
    }

    #[inline(never)]
    fn logged_store<const N: usize>(&mut self, frame: &Registers, access: &LogAccess, near: &Near) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        if self.avoids_rivals(frame, access, request) {
            return self.store::<N>(frame, near).map(|()| true);
        }
        if self.log_usual(access, request, Mode::Write) {
            return self.finish_store::<N>(frame, *near, request.address).map(|()| true);
        }
        self.logged_store_slowly::<N>(frame, access, near)
    }

    #[inline(never)]
    fn logged_store_slowly<const N: usize>(
        &mut self,
        frame: &Registers,
        access: &LogAccess,
        near: &Near,
    ) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        self.admit_and_log(access, request, Mode::Write)?;
        self.finish_store::<N>(frame, *near, request.address).map(|()| true)
    }

    /// Whether an access lies where none of its rivals can, for as long as their scopes run. It then needs no record.
    #[inline(always)]
    fn avoids_rivals(&self, frame: &Registers, access: &LogAccess, request: Request) -> bool {
        let Some(rivals) = self.code.rivals.get(access.rivals as usize) else { return false };
        for &Rival { pointer, offsets } in rivals {
            let (address, tag) = self.code.read(&frame[..], pointer);
            let is_apart = match offsets {
                _ if is_tainted(tag) => false,
                Some((start, end)) => {
                    // It counts from where the access would just touch the first byte, so that no sum can wrap unseen.
                    let first = address.wrapping_add_signed(start.into()).wrapping_sub(request.length - 1);
                    request.address.wrapping_sub(first) >= u64::from(end.abs_diff(start)) + request.length - 1
                }
                None => tag != 0 && !self.objects.observer.span(Key(tag), request.address, 1),
            };
            if !is_apart {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn log_usual(&mut self, access: &LogAccess, request: Request, mode: Mode) -> bool {
        let Some(top) = self.frames.last() else { return false };
        let is_repeat = self.admit_and_log_at_once(top.alias_log, access, request, mode);
        self.detours.repeat |= is_repeat == Some(true);
        is_repeat.is_some()
    }

    /// The usual case of an access of the newest frame, whose log is `log`. Says whether it repeats one since the last
    /// declaration.
    #[inline(always)]
    pub(crate) fn admit_and_log_at_once(
        &mut self,
        log: AliasLogId,
        access: &LogAccess,
        request: Request,
        mode: Mode,
    ) -> Option<bool> {
        let (LogAccess { class, position, .. }, object) = (*access, admit_at_once(self.objects, request, mode)?);
        self.log_at_once(log, &ScopedTouch { position, class, mode, object, addresses: request.addresses() })
    }

    #[inline(always)]
    pub(crate) fn admit_and_log(&mut self, access: &LogAccess, request: Request, mode: Mode) -> Option<()> {
        let LogAccess { class, position, .. } = *access;
        let slot = self.admit(AccessSite::Position(position), request, mode)?;
        let object = self.objects.birth_key(slot);
        self.log(&ScopedTouch { position, class, mode, object, addresses: request.addresses() })
    }

    #[inline(never)]
    fn log_lanes(&mut self, frame: &Registers, access: &LogAccess, next: &Op) -> Option<()> {
        let (near, size, mode) = match *next {
            Op::LoadLanes { near, size, count, .. } => (near, u64::from(size) * u64::from(count), Mode::Read),
            Op::StoreLanes { near, size, count } => (near, u64::from(size) * u64::from(count), Mode::Write),
            // The first of a vector of pointers.
            Op::LoadPointer(near) => (near, 8 * u64::from(access.lanes), Mode::Read),
            _ => return None,
        };
        self.admit_and_log(access, near.request(frame, size)?, mode)
    }

    #[inline(always)]
    fn log_at_once(&mut self, log: AliasLogId, touch: &ScopedTouch) -> Option<bool> {
        self.alias_logs.get(log)?.add_at_once(touch, &mut self.objects.observer.entry_guesses)
    }

    /// Logs an access that is otherwise allowed, unless it overlaps one that it may not.
    ///
    /// The full check leaves out the reads of a constant. To log them changes nothing, since no write can meet them.
    #[inline(never)]
    pub(super) fn log(&mut self, touch: &ScopedTouch) -> Option<()> {
        (self.log_at_once(self.frames.last()?.alias_log, touch).is_some()
            || self.alias_log()?.enter::<true>(touch).is_none())
        .then_some(())
    }
}
