//! Checks of pointers against their capabilities. What one has shown holds until the next call.

use std::mem::offset_of;
use std::ops::Range;

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC::{SignedGreaterThanOrEqual, UnsignedLessThan, UnsignedLessThanOrEqual};
use cranelift_codegen::ir::types::I32;
use llvet_fast::tier::{Access, Capability, Check, ExposedKeys, Index, Input, PointerMove, Reg};
use llvet_memory::{Key, Mode, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Emitter;
use super::builder::{Int, ZERO};
use super::condition::Condition;
use super::registers::Tagged;
use crate::plan::Fact;
use crate::runtime::{Shared, callbacks};

/// No object is this large, and no sum of a few such distances and an address wraps.
const FAR: u64 = 1 << 48;

/// What has been shown of pointers.
#[derive(Clone, Default)]
pub(super) struct Checked {
    /// The address of each tag's capability.
    capabilities: FxHashMap<Int, Int>,
    /// The tags whose capabilities are open, each with whether that is for writing.
    open: FxHashSet<(Int, bool)>,
    /// The pointers that lie within their capabilities, each with how many bytes from it on do too.
    reach: FxHashMap<Tagged, u64>,
    /// The low bits of addresses: a mask, and what lies under it.
    residues: FxHashMap<Int, (u64, u64)>,
}

impl Emitter<'_, '_> {
    /// The bits of a defined pointer. What the plan knows of them counts as checked.
    fn address(&mut self, pointer: Input) -> Int {
        let ([bits], aligned) = (self.defined([pointer]), u64::from(self.fact(pointer).aligned));
        if aligned != 0 && !self.is_aligned(bits, 0, aligned) {
            self.known.checked.residues.insert(bits, (aligned, 0));
        }
        bits
    }

    /// The same with its tag.
    fn pointer(&mut self, pointer: Input) -> Tagged {
        let (tagged @ (_, tag), fact) = ((self.address(pointer), self.tag(pointer)), self.fact(pointer));
        let checked = &mut self.known.checked;
        checked.open.extend(
            [Mode::Read, Mode::Write].into_iter().filter(|&it| fact.is_open(it)).map(|it| (tag, it == Mode::Write)),
        );
        if let Some(reach) = fact.reach.map(u64::from) {
            checked.reach.entry(tagged).and_modify(|known| *known = reach.max(*known)).or_insert(reach);
        }
        tagged
    }

    /// Goes on if a fact holds of a register.
    pub(super) fn establish(&mut self, register: Reg, fact: Fact) {
        let pointer @ (bits, tag) = self.pointer(Input::Register(register));
        if fact.is_plain {
            self.guard(&Condition::is_zero(tag));
        }
        self.require_aligned(bits, 0, fact.aligned.into());
        [Mode::Read, Mode::Write].into_iter().filter(|&it| fact.is_open(it)).for_each(|it| self.require_open(tag, it));
        if let Some(reach) = fact.reach {
            self.require_reach(pointer, None, bits, reach.into());
        }
    }

    /// The tag is zero or a key, so the table has its slot.
    pub(super) fn capability_field(&mut self, tag: Int, offset: usize) -> Int {
        let capability = match self.known.checked.capabilities.get(&tag) {
            Some(&capability) => capability,
            None => {
                let size = size_of::<Capability>() as u64;
                let place = match tag {
                    Int::Known(tag) => Int::Known(Key(tag).slot().index() as u64 * size),
                    _ => {
                        let spare = u32::BITS - Slot::COUNT.ilog2();
                        let raised = self.out.binary_in(I32, Opcode::Ishl, tag, Int::Known(spare.into()));
                        self.out.mul(raised, Int::Known(size >> spare))
                    }
                };
                let table = self.out.load(8, self.context, offset_of!(Shared, capabilities) as i32);
                *self.known.checked.capabilities.entry(tag).or_insert(self.out.add(place, table))
            }
        };
        self.out.load(8, capability, offset as i32)
    }

    fn require_open(&mut self, tag: Int, mode: Mode) {
        if !self.known.checked.open.insert((tag, mode == Mode::Write)) {
            return;
        }
        let (mask, floor) = match mode {
            Mode::Read => (offset_of!(Shared, read_mask), offset_of!(Capability, read_floor)),
            Mode::Write => (offset_of!(Shared, write_mask), offset_of!(Capability, write_floor)),
        };
        let rank = self.out.or(tag, self.out.load(8, self.context, mask as i32));
        let floor = self.capability_field(tag, floor);
        self.guard(&Condition::compare(SignedGreaterThanOrEqual, rank, floor));
    }

    /// A pointer's tag, or if that is zero the key that it may stand for. That is right if it passes the first check.
    fn tag_or_guess(&mut self, (address, tag): Tagged) -> Int {
        let out = self.out;
        let index = out.lshr(address, Int::Known(ExposedKeys::GRAIN.ilog2().into()));
        let offset = out.mul(out.and(index, Int::Known(ExposedKeys::COUNT - 1)), Int::Known(8));
        let table = out.load(8, self.context, offset_of!(Shared, exposed_keys) as i32);
        out.select(&Condition::is_zero(tag), out.load(8, out.add(table, offset), 0), tag)
    }

    /// Goes on if a capability would be open, were the gate.
    fn require_floor(&mut self, tag: Int, mode: Mode) {
        let (rank, floor) = match mode {
            Mode::Read => {
                (self.out.or(tag, Int::Known(Key(0).ignoring_writes().0)), offset_of!(Capability, read_floor))
            }
            Mode::Write => (tag, offset_of!(Capability, write_floor)),
        };
        let floor = self.capability_field(tag, floor);
        self.guard(&Condition::compare(SignedGreaterThanOrEqual, rank, floor));
    }

    /// Goes on if an address is not below its capability's base, and so far from wrapping.
    fn require_above_base(&mut self, (address, tag): Tagged, extent: Option<&Range<u64>>) {
        let base =
            extent.map_or_else(|| self.capability_field(tag, offset_of!(Capability, base)), |it| Int::Known(it.start));
        self.guard(&Condition::compare(SignedGreaterThanOrEqual, address, base));
    }

    fn require_below_end(&mut self, (address, tag): Tagged, extent: Option<&Range<u64>>) {
        let end =
            extent.map_or_else(|| self.capability_field(tag, offset_of!(Capability, end)), |it| Int::Known(it.end));
        self.guard(&Condition::compare(UnsignedLessThanOrEqual, address, end));
    }

    /// Goes on if a pointer lies within its capability, with the bytes up to `length` past `start`. That is not below it.
    fn require_reach(
        &mut self,
        pointer @ (address, tag): Tagged,
        extent: Option<&Range<u64>>,
        start: Int,
        length: u64,
    ) {
        let known = self.known.checked.reach.get(&pointer).copied();
        if known.is_none() {
            self.require_above_base(pointer, extent);
        }
        if start != address || known.is_none_or(|reach| reach < length) {
            self.require_below_end((self.out.plus(start, length as i64), tag), extent);
            self.known.checked.reach.insert(pointer, known.unwrap_or(0).max(length));
        }
    }

    /// Goes on if an address, with an offset, has none of the bits of `misalignment`.
    fn require_aligned(&mut self, address: Int, offset: u64, misalignment: u64) {
        let residue = offset.wrapping_neg() & misalignment;
        if misalignment != 0 && !self.is_aligned(address, offset, misalignment) {
            let low = self.out.and(self.out.plus(address, (offset & misalignment) as i64), Int::Known(misalignment));
            self.guard(&Condition::is_zero(low));
            self.known.checked.residues.insert(address, (misalignment, residue));
        }
    }

    pub(super) fn is_aligned(&self, address: Int, offset: u64, misalignment: u64) -> bool {
        let known = if let Int::Known(bits) = address {
            Some(&(u64::MAX, bits))
        } else {
            self.known.checked.residues.get(&address)
        };
        known.is_some_and(|&(mask, residue)| mask >= misalignment && residue.wrapping_add(offset) & misalignment == 0)
    }

    /// The bytes that an index stands for, which are fewer than [`FAR`].
    fn distance(&mut self, index: Index, may_step_back: bool) -> Int {
        let [bits] = self.defined([index.input]);
        let limit = (FAR >> index.stride.max(1).next_power_of_two().ilog2()).min(1 << 31);
        let count = if may_step_back { self.out.signed(bits, index.width.into()) } else { bits };
        let (shifted, span) =
            if may_step_back { (self.out.plus(count, limit as i64), 2 * limit) } else { (count, limit) };
        let is_sure = limit == 1 << 31 && if may_step_back { index.width == 32 } else { self.out.fits(bits, 31) };
        if !is_sure {
            // One less than the limit fits an immediate.
            self.guard(&Condition::compare(UnsignedLessThanOrEqual, shifted, Int::Known(span - 1)));
        }
        self.out.mul(count, Int::Known(index.stride.into()))
    }

    pub(super) fn step(&mut self, step: &PointerMove) {
        let (base, own_tag) = self.pointer(step.base);
        let mut tag = own_tag;
        if self.plan.site(self.pc).detours.bare {
            tag = self.tag_or_guess((base, own_tag));
            let rank = self.out.or(tag, Int::Known(Key(0).ignoring_writes().0));
            let floor = self.capability_field(tag, offset_of!(Capability, read_floor));
            self.guard(&Condition::is_zero(own_tag).not().or(Condition::compare(
                SignedGreaterThanOrEqual,
                rank,
                floor,
            )));
        }
        let may_step_back = step.index.map_or(step.offset < 0, |index| index.may_step_back);
        let distance = match step.index {
            Some(index) => self.distance(index, may_step_back),
            None => Int::Known(i64::from(step.offset) as u64),
        };
        let (address, extent) = (self.out.add(base, distance), step.extent.as_ref());
        match distance {
            _ if !step.inbounds => {
                let is_low = |it| Condition::compare(UnsignedLessThan, it, Int::Known(1 << 62));
                self.guard(&is_low(self.out.or(base, address)));
            }
            Int::Known(forward @ ..FAR) => {
                self.require_reach((base, tag), extent, base, forward);
                let left = self.known.checked.reach[&(base, tag)] - forward;
                self.known.checked.reach.insert((address, tag), left);
            }
            _ => {
                self.require_reach((base, tag), extent, if may_step_back { base } else { address }, 0);
                if may_step_back && matches!(distance, Int::Known(_)) {
                    self.require_above_base((address, tag), extent);
                } else if may_step_back {
                    self.require_reach((address, tag), extent, address, 0);
                }
                self.known.checked.reach.insert((address, tag), 0);
            }
        }
        self.write(step.to, (address, own_tag));
    }

    /// Goes on if an access is allowed. Gives its address, but for its fixed offset.
    pub(super) fn allow(&mut self, access: &Access, mode: Mode) -> Int {
        let base = self.address(access.base);
        let distance = access.index.map_or(ZERO, |index| self.distance(index, false));
        let (start, offset, misalignment) =
            (self.out.add(base, distance), access.offset.into(), access.misalignment.into());
        if access.index.is_some_and(|index| u64::from(index.stride) & misalignment == 0) {
            self.require_aligned(base, offset, misalignment);
            self.known.checked.residues.entry(start).or_insert((misalignment, offset.wrapping_neg() & misalignment));
        }
        self.require_aligned(start, offset, misalignment);
        let (length, fact) = (u64::from(access.length()), self.fact(access.base));
        let is_known = fact.is_open(mode) && fact.reach.is_some_and(|reach| offset + length <= reach.into());
        if distance == ZERO && is_known && access.log.is_none() {
            return start;
        }
        let pointer = self.pointer(access.base);
        match (access.log, &access.rivals) {
            (None, _) => self.check_or_admit(access, mode, pointer, start, distance),
            (Some(site), None) => self.admit_and_log(access, mode, pointer, site),
            (Some(site), Some(rivals)) => self.either_way(
                |this| {
                    let address = this.out.plus(start, offset as i64);
                    rivals.iter().for_each(|rival| this.require_apart(rival, address, length));
                    this.check_or_admit(access, mode, pointer, start, distance);
                },
                |this| this.admit_and_log(access, mode, pointer, site),
            ),
        }
        start
    }

    /// The first check of an access, and the second if it has needed that. `start` lies `distance` past the pointer.
    fn check_or_admit(
        &mut self,
        access: &Access,
        mode: Mode,
        pointer @ (base, tag): Tagged,
        start: Int,
        distance: Int,
    ) {
        let (offset, length) = (u64::from(access.offset), u64::from(access.length()));
        let detours = self.plan.site(self.pc).detours;
        let first_check = |this: &mut Self| {
            let pointer @ (_, tag) = if detours.bare { (base, this.tag_or_guess(pointer)) } else { pointer };
            let tests_for_repeat = detours.races && Self::lies_in_one_word(access);
            if tests_for_repeat {
                this.require_floor(tag, mode)
            } else {
                this.require_open(tag, mode)
            }
            this.require_reach(pointer, access.extent.as_ref(), start, offset + length);
            if tests_for_repeat {
                this.require_unwatched(tag, this.out.plus(start, offset as i64), length, mode);
            }
        };
        if !detours.second_try {
            return first_check(self);
        }
        self.either_way(first_check, |this| {
            let admit = if mode == Mode::Write { callbacks::admit::<true> } else { callbacks::admit::<false> };
            let args =
                [Int::Known(this.pc.into()), tag, base, this.out.plus(distance, offset as i64), Int::Known(length)];
            let is_admitted = Condition::is_zero(this.call_runtime(admit as usize, &args)).not();
            this.guard(&is_admitted);
        });
    }

    /// Goes on if a defined value passes a test of its attributes.
    pub(super) fn check(&mut self, input: Input, check: &Check) {
        let (bits, out) = (self.address(input), self.out);
        let Check { lowest, span, mask, misalignment, dereferenceable, mode, or_null, .. } = *check;
        let points_to_bytes = dereferenceable != 0 && !or_null;
        if lowest == 1 && span == u64::MAX - 1 {
            // No object is at null.
            self.guard(&if points_to_bytes { Condition::Known(true) } else { Condition::is_zero(bits).not() });
        } else if span != mask {
            let rank = out.and(out.sub(bits, Int::Known(lowest)), Int::Known(mask));
            self.guard(&Condition::compare(UnsignedLessThanOrEqual, rank, Int::Known(span)));
        }
        self.require_aligned(bits, 0, misalignment);
        if dereferenceable == 0 {
            return;
        }
        let (_, tag) = self.pointer(input);
        let by_capability = |this: &mut Self| {
            this.guard(&Condition::Known(dereferenceable < FAR));
            this.require_open(tag, mode);
            this.require_reach((bits, tag), None, bits, dereferenceable.min(FAR));
        };
        if points_to_bytes {
            by_capability(self)
        } else {
            self.either_way(by_capability, |this| this.guard(&Condition::is_zero(bits)))
        }
    }
}
