//! Accesses under alias scopes. One needs no entry in the log if it keeps away from its rivals, or only repeats itself.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC::{SignedGreaterThan, UnsignedGreaterThanOrEqual, UnsignedLessThan};
use llvet_fast::tier::{Access, Capability, Input, LogSite, Rival};
use llvet_memory::Mode;

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use super::registers::Tagged;
use crate::repeats::{LastAccess, Repeats};
use crate::runtime::{Shared, callbacks};

impl Emitter<'_, '_> {
    /// Goes on if `length` bytes at `address` lie where a rival cannot. It is the test that the loop makes.
    pub(super) fn require_apart(&mut self, rival: &Rival<Input>, address: Int, length: u64) {
        let out = self.out;
        if let Some((start, end)) = rival.offsets {
            let [pointer] = self.defined([rival.pointer]);
            let distance = out.sub(address, out.plus(pointer, i64::from(start) - (length as i64 - 1)));
            let span = Int::Known(u64::from(end.abs_diff(start)) + length - 1);
            return self.guard(&Condition::compare(UnsignedGreaterThanOrEqual, distance, span));
        }
        let tag = self.tag(rival.pointer);
        if matches!(tag, Int::Known(tag) if tag as i64 <= 0) {
            return self.guard(&Condition::Known(false));
        }
        self.guard(&Condition::compare(SignedGreaterThan, tag, ZERO));
        let [base, end] =
            [offset_of!(Capability, base), offset_of!(Capability, end)].map(|it| self.capability_field(tag, it));
        self.guard(&Condition::compare(UnsignedLessThan, out.sub(address, base), out.sub(end, base)).not());
    }

    /// Goes on if both checks allow an access, and its log does.
    pub(super) fn admit_and_log(&mut self, access: &Access, mode: Mode, pointer @ (base, tag): Tagged, site: LogSite) {
        let by_call = |this: &mut Self| {
            let admit = callbacks::admit_and_log_for(access.length().into(), mode);
            let args = [Int::Known(site.0), tag, base, Int::Known(access.offset.into())];
            let is_admitted = Condition::is_zero(this.call_runtime(admit as usize, &args)).not();
            this.guard(&is_admitted);
        };
        if !self.plan.site(self.pc).detours.repeat {
            return by_call(self);
        }
        self.either_way(
            |this| this.require_repeat(pointer),
            |this| {
                by_call(this);
                this.remember_access(pointer);
            },
        );
    }

    /// The address of the table, and the words of the operation's [`LastAccess`] if that is this one, each with its offset.
    fn last_access(&self, (base, tag): Tagged) -> (Int, [(usize, Int); 4]) {
        let (out, pc) = (self.out, self.pc as usize);
        let table = out.load(8, self.context, offset_of!(Shared, repeats) as i32);
        let entry = offset_of!(Repeats, last) + pc % (1 << Repeats::INDEX_BITS) * size_of::<LastAccess>();
        // A thread's registers span at most 35 bits of address, so the shift keeps frames apart.
        let frame = out.shl(out.frame(), Int::Known((u32::BITS - Repeats::INDEX_BITS).into()));
        let words = [
            (offset_of!(LastAccess, base), base),
            (offset_of!(LastAccess, tag), tag),
            (offset_of!(LastAccess, era), out.load(8, table, offset_of!(Repeats, era) as i32)),
            (offset_of!(LastAccess, owner), out.or(frame, Int::Known((pc >> Repeats::INDEX_BITS) as u64))),
        ];
        (table, words.map(|(offset, word)| (entry + offset, word)))
    }

    /// Goes on if the operation's last access had this pointer, and nothing has happened since that bears on its records.
    fn require_repeat(&mut self, pointer: Tagged) {
        let (table, words) = self.last_access(pointer);
        self.guard(&Condition::is_zero(self.differences(table, &words, ZERO)));
    }

    /// Notes the pointer of an access that has been allowed and recorded.
    fn remember_access(&mut self, pointer: Tagged) {
        let (table, words) = self.last_access(pointer);
        words.into_iter().for_each(|(offset, word)| self.out.store(8, table, offset as i32, word));
    }
}
