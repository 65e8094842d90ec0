//! `llvm.returnaddress`, `llvm.frameaddress` and `llvm.addressofreturnaddress`.
//!
//! llvet has neither machine code nor native frames. The addresses tell calls apart and can be compared, but an access
//! through one is unsupported.

use llvet_memory::{ObjectKind, Point, Pointer};
use llvet_semantics::Stop;

use crate::state::{Engine, Machine};

/// The distance between the addresses of a frame and its caller's: a saved frame pointer and a return address.
const FRAME_SIZE: u64 = 16;
/// The code around a return address, so that stepping back into the call stays in bounds.
const CALL_CODE_SIZE: u64 = 64;

impl<E: Engine> Machine<'_, E> {
    /// The depth of the frame that is `level` calls out. The library's own frames, and so those beyond them, cannot be
    /// identified, for which LangRef has these intrinsics give zero.
    fn depth_at_level(&self, level: u64) -> Option<usize> {
        let frames = &self.thread.frames;
        let program_frames = (0..frames.len()).rev().take_while(|&depth| !frames[depth].is_host());
        // A function that was reached by a guaranteed tail call stands where the first of its chain did.
        program_frames.filter(|&depth| !self.has_given_way(depth as u32 - 1)).nth(usize::try_from(level).ok()?)
    }

    /// Each call has one return address, which no other has.
    pub(super) fn return_address(&mut self, level: u64) -> Result<Pointer, Stop> {
        let Some(depth) = self.depth_at_level(level) else { return Ok(Pointer::NULL) };
        let call = self.thread.frames[depth - 1].point();
        if let Some(&known) = self.image.return_addresses.get(&call) {
            return Ok(known);
        }
        let address = self.place((CALL_CODE_SIZE, 1), ObjectKind::Code, Point::NONE)?.offset(CALL_CODE_SIZE / 2);
        self.image.return_addresses.insert(call, address);
        Ok(address)
    }

    /// Deeper calls get lower addresses, as on real stacks. The first thread has the upper half of the room, and each
    /// other a stretch of the lower.
    pub(super) fn frame_address(&mut self, level: u64) -> Result<Pointer, Stop> {
        const STRETCHES: u64 = 64;
        let (Some(depth), Some(frames)) = (self.depth_at_level(level), &self.image.native_frames) else {
            return Ok(Pointer::NULL);
        };
        let (room, thread) = (&frames.addresses, u64::from(self.thread.id.0));
        let half = (room.end - room.start) / 2;
        let skipped = if thread == 0 { 0 } else { half + (thread - 1) % STRETCHES * (half / STRETCHES) };
        let address = (room.end - skipped).saturating_sub(FRAME_SIZE * depth as u64).max(room.start);
        Ok(Pointer { address, ..frames.object })
    }

    /// The return address lies above the saved frame pointer.
    pub(super) fn address_of_return_address(&mut self) -> Result<Pointer, Stop> {
        Ok(self.frame_address(0)?.offset(u64::from(self.pointer_width() / 8)))
    }
}
