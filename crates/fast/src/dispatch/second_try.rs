//! Puts an access to admission, with the record for races if the instruction that makes it is known.

use llvet_memory::{Mode, Slot, Watch};

use super::Core;
use crate::backend::{Request, admit_at_once, admit_by_object, admit_with_race_record};
use crate::bytecode::{Code, Op};

/// Names the instruction of the newest frame that makes an access. It is worked out only for the record of a race.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AccessSite {
    Position(u32),
    /// The `pc` of its operation.
    Operation(u32),
    /// The address of something in its operation.
    Within(usize),
    Unknown,
}

impl AccessSite {
    /// That of the operation in which `operands` lie. It is unknown if they are a copy.
    #[inline(always)]
    pub fn of<T>(operands: &T) -> Self {
        Self::Within(std::ptr::from_ref(operands).addr())
    }

    #[inline(always)]
    fn position(self, code: &Code) -> Option<u32> {
        match self {
            Self::Position(position) => Some(position),
            Self::Operation(pc) => Some(code.sources[pc as usize].position),
            Self::Within(address) => {
                let pc = address.checked_sub(code.ops.as_ptr().addr())? / size_of::<Op>();
                code.sources.get(pc).map(|source| source.position)
            }
            Self::Unknown => None,
        }
    }
}

impl Core<'_> {
    #[inline(always)]
    pub(super) fn note_second_try(&mut self, request: Request) {
        self.detours.bare |= request.key.0 == 0;
        self.detours.second_try = true;
        self.detours.races |= matches!(self.objects.observer.watch, Watch::Races(_));
    }

    /// The object of an access that the first or the second check allows.
    #[inline(always)]
    pub(crate) fn admit(&mut self, site: AccessSite, request: Request, mode: Mode) -> Option<Slot> {
        match admit_at_once(self.objects, request, mode) {
            Some(birth) => Some(birth.slot()),
            None => self.admit_slowly(site, &{ request }, mode),
        }
    }

    #[inline(never)]
    pub(super) fn admit_slowly(&mut self, site: AccessSite, request: &Request, mode: Mode) -> Option<Slot> {
        let caller = self.caller();
        if !matches!(self.objects.observer.watch, Watch::Races(_)) {
            return admit_by_object(self.objects, caller, request, mode);
        }
        let trace = || {
            self.frames.last_mut()?.position = site.position(self.code)?;
            self.callers.trace(self.program.module, self.frames)
        };
        admit_with_race_record(self.objects, self.races, (caller, trace), request, mode)
    }
}
