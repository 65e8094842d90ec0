//! Puts the arguments of a call under their promises, and ends those as it returns.

use llvet_machine::engine::Cleanup;
use llvet_memory::{Key, Pointer};

use super::Core;
use crate::backend::Flat;
use crate::bytecode::registers::{Registers, get, is_tainted, put};
use crate::bytecode::{PromisedArgument, Reg};

impl Core<'_> {
    /// Opens a scope for each argument of the newest frame, whose registers start at `first`, that needs one.
    ///
    /// It fails only if an object has run out of generations. The engine then starts again, and ends the run at that object.
    #[inline(never)]
    pub(super) fn open_scopes(
        &mut self,
        frame: &mut Registers,
        first: Reg,
        arguments: &[PromisedArgument],
    ) -> Option<()> {
        let call = (self.thread, self.depth());
        let mut has_scopes = false;
        for PromisedArgument { register, promises, promise, rivals } in arguments {
            let register = first.wrapping_add(*register);
            let (address, tag) = get(frame, register);
            let is_apart = |&rival: &Reg| {
                let (_, theirs) = get(frame, first.wrapping_add(rival));
                !is_tainted(theirs) && Key(theirs).slot() != Key(tag).slot()
            };
            if tag == 0 || is_tainted(tag) || rivals.as_ref().is_some_and(|rivals| rivals.iter().all(is_apart)) {
                continue;
            }
            let argument = Pointer { address, provenance: Key(tag).provenance() };
            let key = self.scopes.open::<Flat>(self.objects, call, argument, promises, *promise)?;
            put(frame, register, (address, key.0));
            has_scopes |= key.0 != tag;
        }
        if has_scopes {
            self.frames.last_mut()?.needs(Cleanup::Scopes);
        }
        Some(())
    }

    /// Ends the scopes of the newest frame as it returns, unless that may change memory.
    #[inline(never)]
    pub(super) fn close_scopes(&mut self) -> Option<()> {
        let depth = self.depth();
        self.scopes.close_if_traceless(self.objects, depth).then_some(())
    }
}
