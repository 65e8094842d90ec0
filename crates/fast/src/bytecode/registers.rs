//! Values in registers. A register is two words: 64 bits of the value, and a tag.
//!
//! A tag of zero is plain data, and a positive one is a pointer's key. A negative one is poison or undef: it holds the origin
//! and the index of an undef mask. A wider scalar, a vector or an aggregate takes consecutive registers.

use llvet_semantics::Origin;

use super::Reg;

/// The words that an operation can name, so that indexing a frame needs no bounds check.
pub(crate) const WINDOW: usize = Reg::MAX as usize + 2;
/// The registers of a frame, and whatever lies above them.
pub type Registers = [u64; WINDOW];

const TAINTED: u64 = 1 << 63;
const POISON: u64 = 1 << 62;

/// Whether a tag, or the union of some, is poison or undef.
#[inline(always)]
pub(crate) fn is_tainted(tag: u64) -> bool {
    (tag as i64) < 0
}

#[inline(always)]
pub(crate) fn get(registers: &Registers, register: Reg) -> (u64, u64) {
    (registers[usize::from(register)], registers[usize::from(register) + 1])
}

#[inline(always)]
pub(crate) fn put(registers: &mut Registers, register: Reg, (bits, tag): (u64, u64)) {
    (registers[usize::from(register)], registers[usize::from(register) + 1]) = (bits, tag);
}

/// A register that is neither poison nor undef.
#[inline(always)]
pub(crate) fn plain(registers: &Registers, register: Reg) -> Option<u64> {
    let (bits, tag) = get(registers, register);
    (!is_tainted(tag)).then_some(bits)
}

#[inline(always)]
pub(crate) fn plain_pair(registers: &Registers, a: Reg, b: Reg) -> Option<(u64, u64)> {
    let ((a, a_tag), (b, b_tag)) = (get(registers, a), get(registers, b));
    (!is_tainted(a_tag | b_tag)).then_some((a, b))
}

#[inline(always)]
pub(crate) fn window(words: &mut [u64], start: u32) -> &mut Registers {
    words[start as usize..].first_chunk_mut().expect("a whole window is reserved past every frame")
}

/// Word by word: one wide load of two narrow stores would stall the processor.
#[inline(always)]
pub(crate) fn shift(registers: &mut Registers, to: Reg, from: Reg) {
    registers[usize::from(to)] = registers[usize::from(from)];
    registers[usize::from(to) + 1] = registers[usize::from(from) + 1];
}

#[inline(always)]
pub(crate) fn poison_tag(origin: Origin) -> u64 {
    undef_tag(origin) | POISON
}

/// Where a register's poison came from, if it holds any.
pub(crate) fn poison_origin(tag: u64) -> Option<Origin> {
    (is_tainted(tag) && tag & POISON != 0).then_some(Origin(tag as u32))
}

/// The tag of a value whose every bit is undef.
#[inline(always)]
pub(crate) fn undef_tag(origin: Origin) -> u64 {
    TAINTED | u64::from(origin.0)
}

/// Changes where a tainted register says that it came from.
pub(crate) fn map_origin(tag: u64, map: impl FnOnce(Origin) -> Origin) -> u64 {
    tag & !u64::from(u32::MAX) | u64::from(map(Origin(tag as u32)).0)
}
