//! The operations that keep a frame's log of alias scopes.
//!
//! An access is logged only once nothing else is wrong with it, as in the full check. It may then still be handed to the
//! general path, and logged again. That changes nothing, since no time passes between the two.

use llvet_memory::{AliasLog, AliasLogId, Mode, ScopedTouch, single_word};

use super::Core;
use super::access::Addressing;
use crate::backend::{Request, WordLog, birth_if_allowed};
use crate::bytecode::registers::Registers;
use crate::bytecode::{LogAccess, Near, Op};

impl Core<'_> {
    /// The newest frame's.
    #[inline(always)]
    fn alias_log(&mut self) -> Option<&mut WordLog> {
        let (depth, top) = (self.depth(), self.frames.last_mut()?);
        if top.alias_log == AliasLogId::NONE {
            top.alias_log = self.alias_logs.start(depth, &self.program.outline(top.routine).annotations.classes);
        }
        self.alias_logs.get(top.alias_log)
    }

    #[inline(always)]
    pub(super) fn declare_scope(&mut self, scope: u32) {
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

    #[inline(never)]
    fn logged_load<const N: usize, const EXPOSES: bool>(
        &mut self,
        frame: &mut Registers,
        access: &LogAccess,
        near: &Near,
    ) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        self.log_scalar(access, request, Mode::Read)?;
        self.finish_load::<N, EXPOSES>(frame, *near, request.address).map(|()| true)
    }

    #[inline(never)]
    fn logged_store<const N: usize>(&mut self, frame: &Registers, access: &LogAccess, near: &Near) -> Option<bool> {
        let request = near.request(frame, N as u64)?;
        self.log_scalar(access, request, Mode::Write)?;
        self.finish_store::<N>(frame, *near, request.address).map(|()| true)
    }

    #[inline(always)]
    fn log_scalar(&mut self, access: &LogAccess, request: Request, mode: Mode) -> Option<()> {
        let LogAccess { class, position, .. } = *access;
        let object = birth_if_allowed(self.objects, self.caller(), request, mode)?;
        if let Some(word) = single_word(request.address, request.length)
            && let Some(log) = self.alias_logs.get(self.frames.last()?.alias_log)
            && log.repeat(
                self.objects.observer.record_guesses.of(position, word.0),
                position,
                (class, mode),
                object,
                word,
            )
        {
            return Some(());
        }
        self.log_anew(&ScopedTouch { position, class, mode, object, addresses: request.addresses() })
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
        let (LogAccess { class, position, .. }, request) = (*access, near.request(frame, size)?);
        let object = birth_if_allowed(self.objects, self.caller(), request, mode)?;
        self.log_anew(&ScopedTouch { position, class, mode, object, addresses: request.addresses() })
    }

    /// Logs an access that is otherwise allowed, unless it overlaps one that it may not.
    #[inline(never)]
    pub(super) fn log_anew(&mut self, touch: &ScopedTouch) -> Option<()> {
        if !self.objects[touch.object.slot()].writable {
            return Some(());
        }
        self.alias_log()?.enter::<true>(touch).is_none().then_some(())
    }
}
