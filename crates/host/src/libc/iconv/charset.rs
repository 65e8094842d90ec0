//! The character sets that `iconv` converts, one character at a time.

use crate::call::Errno;
use crate::libc::encoding::{Encoding, is_surrogate};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Little,
    Big,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    /// ASCII, and the characters of the bytes from 0x80 on.
    SingleByte(Vec<Option<char>>),
    Ucs2(Order),
    Utf16(Order),
    Utf32(Order),
    Ucs4(Order),
    /// `wchar_t`, through which glibc converts, so that any value passes.
    Wide,
}

/// What some bytes start with.
pub(super) enum Decoded {
    Character(u32),
    /// The start of a character.
    Incomplete,
    /// No character. `//IGNORE` passes over this many bytes.
    Illegal(usize),
}

impl Charset {
    /// The size of its shortest character.
    pub(super) fn unit(&self) -> usize {
        match self {
            Self::Utf8 | Self::SingleByte(_) => 1,
            Self::Ucs2(_) | Self::Utf16(_) => 2,
            Self::Utf32(_) | Self::Ucs4(_) | Self::Wide => 4,
        }
    }

    fn order(&self) -> Order {
        match *self {
            Self::Ucs2(order) | Self::Utf16(order) | Self::Utf32(order) | Self::Ucs4(order) => order,
            _ => Order::Little,
        }
    }

    pub(super) fn swap_order(&mut self) {
        if let Self::Ucs2(order) | Self::Utf16(order) | Self::Utf32(order) | Self::Ucs4(order) = self {
            *order = if *order == Order::Little { Order::Big } else { Order::Little };
        }
    }

    /// The value of one unit.
    pub(super) fn read_unit(&self, bytes: &[u8]) -> u32 {
        let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
        if self.order() == Order::Big { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
    }

    pub(super) fn write_unit(&self, value: u32) -> Vec<u8> {
        let mut bytes = value.to_le_bytes()[..self.unit()].to_vec();
        if self.order() == Order::Big {
            bytes.reverse();
        }
        bytes
    }

    /// Decodes whole units, all but the last of which were `Incomplete`.
    pub(super) fn decode(&self, bytes: &[u8]) -> Decoded {
        let first = self.read_unit(&bytes[..self.unit()]);
        let character = match self {
            Self::Utf8 => return decode_utf8(bytes),
            Self::SingleByte(_) if first < 0x80 => Some(first),
            Self::SingleByte(upper) => upper.get(first as usize - 0x80).copied().flatten().map(u32::from),
            Self::Utf16(_) if matches!(first, 0xd800..=0xdbff) => {
                let Some(second) = bytes.get(2..4) else { return Decoded::Incomplete };
                let units = [first as u16, self.read_unit(second) as u16];
                char::decode_utf16(units).next().and_then(Result::ok).map(u32::from)
            }
            Self::Ucs2(_) | Self::Utf16(_) | Self::Utf32(_) => char::from_u32(first).map(u32::from),
            Self::Ucs4(_) => Some(first).filter(|&wide| wide < 1 << 31),
            Self::Wide => Some(first),
        };
        character.map_or(Decoded::Illegal(self.unit()), Decoded::Character)
    }

    /// The bytes of a character, if the set has it.
    pub(super) fn encode(&self, wide: u32) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => {
                let mut bytes = Vec::new();
                Encoding::Utf8.encode(wide, &mut bytes).ok().map(|()| bytes)
            }
            Self::SingleByte(_) if wide < 0x80 => Some(vec![wide as u8]),
            Self::SingleByte(upper) => {
                let index = upper.iter().position(|character| character.map(u32::from) == Some(wide))?;
                Some(vec![0x80 + index as u8])
            }
            Self::Ucs2(_) => (wide <= 0xffff && !is_surrogate(wide)).then(|| self.write_unit(wide)),
            Self::Utf16(_) => {
                let mut units = [0; 2];
                let units = char::from_u32(wide)?.encode_utf16(&mut units);
                Some(units.iter().flat_map(|&unit| self.write_unit(unit.into())).collect())
            }
            Self::Utf32(_) => char::from_u32(wide).map(|_| self.write_unit(wide)),
            Self::Ucs4(_) | Self::Wide => Some(self.write_unit(wide)),
        }
    }
}

fn decode_utf8(bytes: &[u8]) -> Decoded {
    match Encoding::Utf8.decode(bytes) {
        Ok(Some(wide)) => Decoded::Character(wide),
        Ok(None) => Decoded::Incomplete,
        // A byte that cannot continue the sequence may start the next one.
        Err(Errno(_)) => Decoded::Illegal(1 + bytes[1..].iter().take_while(|&byte| byte >> 6 == 0b10).count()),
    }
}
