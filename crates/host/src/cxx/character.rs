//! `char` and `wchar_t`. One body serves a template's member for both, and asks its call which it is.
//!
//! A character is a `u32`. Lengths and indices count characters.

use std::borrow::Cow;
use std::sync::LazyLock;

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Scalar, Stop, Value};

use crate::call::{Call, LibraryFunction, on_linux64, sig};

/// Starts a name whose abbreviations are to be spelled for `wchar_t`, as it starts a wide literal.
pub(super) const WIDE: &str = "L";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CharType {
    Narrow,
    Wide,
}

impl CharType {
    pub(super) const BOTH: [Self; 2] = [Self::Narrow, Self::Wide];

    /// The type that a name is for.
    #[inline]
    pub(super) fn of(name: &str) -> Self {
        if name.starts_with(WIDE) { Self::Wide } else { Self::Narrow }
    }

    /// The name for this type.
    #[inline]
    pub(super) fn name(self, name: &str) -> Cow<'_, str> {
        if self == Self::Wide { format!("{WIDE}{name}").into() } else { name.into() }
    }

    #[inline]
    pub(super) fn size(self) -> u64 {
        if self == Self::Wide { 4 } else { 1 }
    }

    /// The size of `count` characters.
    #[inline]
    pub(super) fn bytes(self, count: u64) -> u64 {
        count.saturating_mul(self.size())
    }

    /// The address `count` characters on, or back if that is negative.
    #[inline]
    pub(super) fn offset(self, start: Pointer, count: u64) -> Pointer {
        start.offset(count.wrapping_mul(self.size()))
    }

    /// The characters in so many bytes.
    #[inline]
    pub(super) fn count(self, bytes: u64) -> u64 {
        if self == Self::Wide { bytes / 4 } else { bytes }
    }

    /// The characters from `start` to `end`.
    #[inline]
    pub(super) fn distance(self, start: Pointer, end: Pointer) -> u64 {
        self.count(end.address.wrapping_sub(start.address))
    }

    /// Does what `to_char_type` does.
    pub(super) fn truncate(self, value: i64) -> u32 {
        if self == Self::Wide { value as u32 } else { u32::from(value as u8) }
    }

    /// Does what `widen` does. The "C" locale has no wide form of a byte beyond ASCII.
    pub(super) fn widen(self, byte: u8) -> u32 {
        if self == Self::Wide && !byte.is_ascii() { u32::MAX } else { byte.into() }
    }

    /// Does what `narrow` does, if the character has a narrow form.
    pub(super) fn narrow(self, character: u32) -> Option<u8> {
        u8::try_from(character).ok().filter(|byte| self == Self::Narrow || byte.is_ascii())
    }

    /// A character as an argument.
    pub(super) fn value(self, character: u32) -> Value {
        Scalar::int(8 * self.size() as u32, character.into()).into()
    }

    pub(super) fn encode(self, characters: impl Iterator<Item = u32>) -> Vec<u8> {
        match self {
            Self::Narrow => characters.map(|character| character as u8).collect(),
            Self::Wide => characters.flat_map(u32::to_le_bytes).collect(),
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> impl Iterator<Item = u32> {
        bytes.chunks(self.size() as usize).map(|unit| unit.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte)))
    }

    /// Runs `work` as if a member for this type were running.
    pub(super) fn within<T>(self, c: &mut Call<'_>, work: impl FnOnce(&mut Call<'_>) -> T) -> T {
        static CONTEXTS: LazyLock<[LibraryFunction; 2]> = LazyLock::new(|| {
            let declaration = on_linux64("", sig!(fn()), |c| c.give(()));
            ["", WIDE].map(|class| LibraryFunction::new("the standard streams", class, declaration))
        });
        work(&mut Call::internal(c.state, c.guest, &CONTEXTS[self as usize]))
    }
}

impl Call<'_> {
    /// The type that the running function is for.
    #[inline]
    pub(super) fn char_type(&self) -> CharType {
        CharType::of(self.class())
    }

    /// An argument of either type.
    pub(super) fn character(&mut self, index: usize) -> Result<u32, Stop> {
        Ok(self.argument(index, Kind::Int(8))?.bits.low_u64() as u32)
    }

    pub(super) fn load_character(&mut self, pointer: Pointer) -> Result<u32, Stop> {
        let kind = Kind::Int(8 * self.char_type().size() as u32);
        Ok(self.load_defined(pointer, kind)?.bits.low_u64() as u32)
    }

    pub(super) fn store_character(&mut self, pointer: Pointer, character: u32) -> Result<(), Stop> {
        let size = self.char_type().size() as usize;
        self.guest.write(pointer, &character.to_le_bytes()[..size])
    }

    pub(super) fn move_characters(&mut self, to: Pointer, from: Pointer, count: u64) -> Result<(), Stop> {
        self.move_bytes(to, from, self.char_type().bytes(count))
    }

    /// Inspects at most `limit` characters, up to and including the first that `stops`. Gives how many came before it.
    #[inline]
    pub(super) fn span_characters(
        &mut self,
        start: Pointer,
        limit: u64,
        mut stops: impl FnMut(u32) -> bool,
    ) -> Result<u64, Stop> {
        if self.char_type() == CharType::Narrow {
            return Ok(self.span(start, limit, |byte| stops(byte.into()))?.0);
        }
        for index in 0..limit {
            if stops(self.load_character(CharType::Wide.offset(start, index))?) {
                return Ok(index);
            }
        }
        Ok(limit)
    }
}
