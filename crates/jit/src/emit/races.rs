//! Lets pass, with no call, an access that only repeats one that the check of races has recorded.

use std::mem::offset_of;

use llvet_fast::tier::{Access, Capability, RecentAccess};
use llvet_memory::Mode;

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use crate::runtime::Shared;

impl Emitter<'_, '_> {
    /// Whether an access is sure to lie in one word, once its alignment has been checked.
    pub(super) fn lies_in_one_word(access: &Access) -> bool {
        access.length() <= (u32::from(access.misalignment) + 1).min(8)
    }

    /// Goes on if nothing watches all of memory, or the check of races has seen as much of this word in this epoch. The
    /// access [lies in one word](Self::lies_in_one_word), and its capability is open but for the gate.
    pub(super) fn require_unwatched(&mut self, tag: Int, address: Int, length: u64, mode: Mode) {
        let (floor, covered) = match mode {
            Mode::Read => (offset_of!(Capability, read_floor), offset_of!(RecentAccess, touched)),
            Mode::Write => (offset_of!(Capability, write_floor), offset_of!(RecentAccess, written)),
        };
        let (out, birth) = (self.out, self.capability_field(tag, floor));
        let (watched, done) = (out.new_block(), out.new_block());
        let shared = |offset: usize| out.load(8, self.context, offset as i32);
        out.branch(&Condition::is_zero(shared(offset_of!(Shared, write_mask))), done, watched);
        out.switch_to(watched);

        let word = out.lshr(address, Int::Known(3));
        let index = out.and(word, Int::Known(RecentAccess::COUNT as u64 - 1));
        let entry =
            out.add(shared(offset_of!(Shared, recent)), out.mul(index, Int::Known(size_of::<RecentAccess>() as u64)));
        let expected = [
            (offset_of!(RecentAccess, word), word),
            (offset_of!(RecentAccess, birth), birth),
            (offset_of!(RecentAccess, epoch), shared(offset_of!(Shared, epoch))),
        ];
        let first = if length == 8 { ZERO } else { out.and(address, Int::Known(7)) };
        let mask = Int::Known((1 << length) - 1);
        let missing = out.xor(out.and(out.lshr(out.load(1, entry, covered as i32), first), mask), mask);
        self.guard(&Condition::is_zero(self.differences(entry, &expected, missing)));
        out.jump(done, &[]);
        out.switch_to(done);
    }

    /// `others`, with a bit for each that a word at some offset from `place` does not share with what is expected of it.
    pub(super) fn differences(&self, place: Int, expected: &[(usize, Int)], others: Int) -> Int {
        let out = self.out;
        expected
            .iter()
            .fold(others, |all, &(offset, word)| out.or(all, out.xor(out.load(8, place, offset as i32), word)))
    }
}
