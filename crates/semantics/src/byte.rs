//! The abstract byte: what one address of memory holds.

use crate::{Origin, Provenance};

/// One byte of memory. Undef and poison are kept per bit, so that vectors of `i1` keep their lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte {
    /// The data, or a witness of it.
    pub bits: u8,
    /// The bits that are undef.
    pub undef: u8,
    /// The bits that are poison; disjoint from `undef`.
    pub poison: u8,
    /// Whether `undef` may over-approximate.
    pub inexact: bool,
    /// `Origin` exactly if some bit is undef or poison.
    pub note: Note,
}

/// What a byte remembers beyond its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// Nothing.
    None,
    /// It is a piece of a pointer.
    Pointer {
        /// The pointer's provenance.
        provenance: Provenance,
        /// The byte's offset in the stored pointer.
        index: u8,
    },
    /// Where its undef or poison came from.
    Origin(Origin),
}

impl Byte {
    /// A byte of fresh memory or of padding.
    pub const UNWRITTEN: Self =
        Self { bits: 0, undef: 0xff, poison: 0, inexact: false, note: Note::Origin(Origin::UNWRITTEN) };

    /// A byte of plain data.
    #[inline]
    pub const fn defined(bits: u8) -> Self {
        Self { bits, undef: 0, poison: 0, inexact: false, note: Note::None }
    }

    /// A byte of poison.
    pub const fn poison(origin: Origin) -> Self {
        Self { bits: 0, undef: 0, poison: 0xff, inexact: false, note: Note::Origin(origin) }
    }

    /// Whether every bit is defined.
    #[inline]
    pub fn is_defined(&self) -> bool {
        self.undef | self.poison == 0
    }

    /// Whether it is defined, and no piece of a pointer.
    pub fn is_data(&self) -> bool {
        self.note == Note::None
    }

    /// Whether it is a piece of a pointer.
    pub fn is_of_pointer(&self) -> bool {
        matches!(self.note, Note::Pointer { .. })
    }

    /// Whether a range with this first and last byte begins or ends in the middle of a pointer of `width` bits.
    pub fn cut_pointer([first, last]: [Self; 2], width: u32) -> bool {
        matches!(first.note, Note::Pointer { index: 1.., .. })
            || matches!(last.note, Note::Pointer { index, .. } if u32::from(index) + 1 < width.div_ceil(8))
    }
}
